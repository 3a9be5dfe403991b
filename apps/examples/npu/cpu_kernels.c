// The CPU's share of the pipeline, in the calling convention of TVM's kernels.
#include <dlpack/dlpack.h>
#include <math.h>
#include <stdint.h>

enum { kLength = 4 };

// NOLINTBEGIN(misc-unused-parameters): the executor has checked the arguments.

int round_to_int8(DLTensor** args, int* codes, int count, void* result, int* code, void* self) {
  const float* x = args[0]->data;
  int8_t* y = args[1]->data;
  for (int i = 0; i < kLength; ++i) y[i] = (int8_t)fminf(fmaxf(roundf(x[i]), -128), 127);
  return 0;
}

int sum_as_float(DLTensor** args, int* codes, int count, void* result, int* code, void* self) {
  const int32_t* x = args[0]->data;
  float* y = args[1]->data;
  *y = 0;
  for (int i = 0; i < kLength; ++i) *y += (float)x[i];
  return 0;
}
// NOLINTEND(misc-unused-parameters)
