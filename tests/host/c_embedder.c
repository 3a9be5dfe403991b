// Loads a kernel library and calls it, in C99 and through TVM's C interface alone.
#include <stdio.h>

#include "tvm/runtime/c_runtime_api.h"

int main(int argc, char** argv) {
  const int64_t shape[] = {3};
  float values[] = {1, 2, 3};
  TVMModuleHandle module = NULL;
  TVMFunctionHandle add_one = NULL;
  DLTensor* x = NULL;
  DLTensor* y = NULL;
  int failed = argc != 2 || TVMModLoadFromFile(argv[1], "so", &module) ||
               TVMModGetFunction(module, "add_one", 0, &add_one) || TVMModFree(module) ||
               TVMArrayAlloc(shape, 1, kDLFloat, 32, 1, kDLCPU, 0, &x) ||
               TVMArrayAlloc(shape, 1, kDLFloat, 32, 1, kDLCPU, 0, &y) ||
               TVMArrayCopyFromBytes(x, values, sizeof(values));
  TVMValue args[] = {{.v_handle = x}, {.v_handle = y}};
  int codes[] = {kTVMNDArrayHandle, kTVMDLTensorHandle};
  TVMValue result;
  int result_code = 0;
  failed = failed || TVMFuncCall(add_one, args, codes, 2, &result, &result_code) ||
           TVMArrayCopyToBytes(y, values, sizeof(values));
  if (failed) puts(TVMGetLastError());
  TVMArrayFree(x);
  TVMArrayFree(y);
  TVMFuncFree(add_one);
  return failed || values[0] != 2 || values[1] != 3 || values[2] != 4;
}
