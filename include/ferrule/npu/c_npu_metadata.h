// How an NPU model describes its memory: a table of segments, and where in them its inputs and
// outputs lie. It has the content of version 3 of TRIX's metadata. Valid C99.
#ifndef FERRULE_NPU_C_NPU_METADATA_H_
#define FERRULE_NPU_C_NPU_METADATA_H_

#include <dlpack/dlpack.h>
#include <stdint.h>

#define FERRULE_NPU_METADATA_VERSION 3

struct FerruleNpuTensor {
  const char* name;
  int64_t segment;
  int64_t offset;  // In bytes, within the segment.
  const int64_t* dimensions;
  int64_t rank;
  const char* layout;  // Such as "NHWC", or empty.
  DLDataType dtype;
  double scale;  // 0 if it is not quantised.
  int64_t zero_point;
};

struct FerruleNpuMetadata {
  int64_t version;
  const int64_t* segment_sizes;
  int64_t num_segments;
  int64_t weight_segment;
  const struct FerruleNpuTensor* inputs;
  int64_t num_inputs;
  const struct FerruleNpuTensor* outputs;
  int64_t num_outputs;
};

#endif  // FERRULE_NPU_C_NPU_METADATA_H_
