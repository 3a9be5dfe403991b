// Functions that Ferrule and tvm-ffi both load, in the convention of current TVM.
#include "tvm/ffi/c_api.h"
#include "tvm/runtime/c_backend_api.h"

// NOLINTBEGIN(misc-unused-parameters): the convention fixes them.
#define PACKED(name) \
  TVM_DLL int __tvm_ffi_##name(void* self, TVMFFIAny* args, int32_t count, TVMFFIAny* result)

// Whichever runtime loads the library fills this in.
int (*__TVMBackendParallelLaunch)(FTVMParallelLambda, void*, int);  // NOLINT(*-reserved-identifier)

PACKED(nothing) { return 0; }

// The arguments are a function and the three values to give it.
PACKED(call_back) { return TVMFFIFunctionCall(args[0].v_obj, args + 1, 3, result); }

static int EmptyTask(int task, TVMParallelGroupEnv* group, void* data) { return 0; }

PACKED(launch) {
  for (int64_t i = 0; i < args[0].v_int64; ++i) {
    if (__TVMBackendParallelLaunch(EmptyTask, NULL, 0) != 0) return -1;
  }
  return 0;
}
// NOLINTEND(misc-unused-parameters)
