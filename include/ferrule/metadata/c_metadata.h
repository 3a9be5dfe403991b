// Version 2 of the structs that `get_c_metadata` returns. Version 1 is TVM's; this one appends
// what that cannot say. Valid C99.
#ifndef FERRULE_METADATA_C_METADATA_H_
#define FERRULE_METADATA_C_METADATA_H_

#include "tvm/runtime/metadata_types.h"

#define FERRULE_METADATA_VERSION 2

// In this version an extent that varies is -1, and a dtype that is not known has 0 bits.
struct FerruleTensorDetails {
  // A stored value q stands for scale * (q - zero_point). A scale of 0 means not quantised.
  double scale;
  int64_t zero_point;
  const char* layout;                  // Such as "NHWC", or null.
  const char* const* dimension_names;  // One for each axis, or null.
  int64_t rank_is_unknown;             // If it is not 0, the shape is empty and says nothing.
};

struct FerruleMetadata {
  struct TVMMetadata base;  // With version 2.
  // One for each input and output, or null.
  const struct FerruleTensorDetails* input_details;
  const struct FerruleTensorDetails* output_details;
};

#endif  // FERRULE_METADATA_C_METADATA_H_
