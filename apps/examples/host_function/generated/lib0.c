// tvm target: {"kind":"c","tag":"","keys":["cpu"]}
#define TVM_EXPORTS
#include "tvm/ffi/extra/c_env_api.h"
#include "tvm/runtime/base.h"
#include "tvm/runtime/c_backend_api.h"
#include "tvm/ffi/c_api.h"
#include <math.h>
#include <stdbool.h>
void* __tvm_ffi__library_ctx = NULL;
static void* host_report_packed = NULL;
#ifdef __cplusplus
extern "C"
#endif
TVM_DLL int32_t __tvm_ffi_count_to(void* self_handle, void* args, int32_t num_args, void* result);
#ifdef __cplusplus
extern "C"
#endif
TVM_DLL int32_t __tvm_ffi_count_to(void* self_handle, void* args, int32_t num_args, void* result) {
  TVMFFIAny stack[2];
  void* stack_ffi_any = (void*)((void*)stack);
  if (!((num_args == 1))) {
    const char* __tvm_assert_parts[6] = {"Expected ", "1", " arguments", " when calling:\n  `", "count_to(n: int32)", "`"};
    TVMFFIErrorSetRaisedFromCStrParts("TypeError", __tvm_assert_parts, 6);
    return -1;
  }
  if (!(!(args == NULL))) {
    const char* __tvm_assert_parts[4] = {"args pointer is NULL", " when calling:\n  `", "count_to(n: int32)", "`"};
    TVMFFIErrorSetRaisedFromCStrParts("TypeError", __tvm_assert_parts, 4);
    return -1;
  }
  int32_t n_type_index = (((TVMFFIAny*)args)[0].type_index);
  if (!(((n_type_index == 1) || (n_type_index == 2)))) {
    const char* __tvm_assert_parts[6] = {"Mismatched type on argument #", "0", " when calling:\n  `", "count_to(n: int32)", "`,\n  expected ", "int"};
    TVMFFIErrorSetRaisedFromCStrParts("TypeError", __tvm_assert_parts, 6);
    return -1;
  }
  int32_t n = ((int32_t)(((TVMFFIAny*)args)[0].v_int64));
  for (int32_t i = 0; i < n; ++i) {
    (((TVMFFIAny*)stack_ffi_any)[0].type_index) = 1;
    (((TVMFFIAny*)stack_ffi_any)[0].zero_padding) = 0;
    (((TVMFFIAny*)stack_ffi_any)[0].v_int64) = ((int64_t)(i + 1));
    (((TVMFFIAny*)stack_ffi_any)[1].type_index) = 0;
    (((TVMFFIAny*)stack_ffi_any)[1].zero_padding) = 0;
    (((TVMFFIAny*)stack_ffi_any)[1].v_int64) = (int64_t)0;
    if (host_report_packed == NULL) {
      if (TVMFFIEnvModLookupFromImports(__tvm_ffi__library_ctx, "host.report", &host_report_packed) != 0) {
        return -1;
      }
    }
    TVMFFIAny result_1;
    result_1.type_index = kTVMFFINone;
    result_1.zero_padding = 0;
    result_1.v_int64 = 0;
    if (TVMFFIFunctionCall(host_report_packed, (TVMFFIAny*) stack_ffi_any, 1, &result_1) != 0) {
      return -1;
    }
  }
  return 0;
}

// CodegenC: NOTE: Auto-generated entry function
#ifdef __cplusplus
extern "C"
#endif
TVM_DLL int32_t __tvm_ffi_main(void* self, void* args,int num_args, void* result) {
  return __tvm_ffi_count_to(self, args, num_args, result);
}
