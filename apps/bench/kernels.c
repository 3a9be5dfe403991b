// One function that returns its first argument, under the name that NAME gives it.
#include "tvm/runtime/c_runtime_api.h"

TVM_DLL int NAME(TVMValue* args, const int* codes, int count, TVMValue* result, int* result_code,
                 void* resource) {
  (void)resource;
  if (count < 1) return -1;
  *result = args[0];
  *result_code = codes[0];
  return 0;
}
