// A stand-in for the vendor's header. Only the names are the real ones; the layout is arbitrary.
#ifndef FERRULE_TESTS_NPU_NPU_ENGINE_NPUBINFMT_H_
#define FERRULE_TESTS_NPU_NPU_ENGINE_NPUBINFMT_H_

#include <cstdint>

enum data_type { DATA_TYPE_QASYMM8, DATA_TYPE_QSYMM16, DATA_TYPE_FLOAT32 };
enum data_layout { DATA_LAYOUT_NHWC, DATA_LAYOUT_NCHW };

struct npubin_meta {
  uint64_t size, program_size, weight_size;
  uint32_t segment_num, segment_size[256], weight_seg_idx;
  uint32_t input_seg_num, input_seg_idx[16], input_seg_dims[16][4];
  uint32_t output_seg_num, output_seg_idx[16], output_seg_dims[16][4];
  data_type input_seg_quant_type[16], output_seg_quant_type[16];
  data_layout input_seg_layout[16], output_seg_layout[16];
  float input_seg_quant_s[16], output_seg_quant_s[16];
  int32_t input_seg_quant_z[16], output_seg_quant_z[16];
};

#endif  // FERRULE_TESTS_NPU_NPU_ENGINE_NPUBINFMT_H_
