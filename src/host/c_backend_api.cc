#include "tvm/runtime/c_backend_api.h"

#include <string>

#include "core/runtime_lock.h"
#include "device/kernel_thread.h"
#include "ferrule/core/status.h"
#include "ferrule/device/thread_pool.h"
#include "ferrule/module/module.h"
#include "host/library.h"
#include "host/library_function.h"

using namespace ferrule;  // NOLINT(google-build-using-namespace): the file is all extern "C".

namespace {

static_assert(sizeof(TaskGroup) == sizeof(TVMParallelGroupEnv) &&
              offsetof(TaskGroup, size) == offsetof(TVMParallelGroupEnv, num_task));

}  // namespace

int TVMBackendGetFuncFromEnv(void* /*context*/, const char* name, TVMFunctionHandle* out) {
  return CatchAsStatus([&] { *out = const_cast<FunctionNode*>(LookUpForLibrary(name).get()); });
}

int TVMBackendRegisterSystemLibSymbol(const char* name, void* address) {
  return CatchAsStatus([&] { RegisterSystemSymbol("", name, address); });
}

int FerruleRegisterLinkedSymbol(const char* prefix, const char* name, void* address) {
  return CatchAsStatus([&] { RegisterSystemSymbol(prefix, name, address); });
}

void* TVMBackendAllocWorkspace(int device_type, int device_id, uint64_t bytes,
                               int /*dtype_code_hint*/, int /*dtype_bits_hint*/) {
  void* data = nullptr;
  CatchAsStatus([&] {
    data = KernelThread::Current().workspace.Take(MakeDevice(device_type, device_id), bytes);
  });
  return data;
}

int TVMBackendFreeWorkspace(int /*device_type*/, int /*device_id*/, void* data) {
  return CatchAsStatus([&] { KernelThread::Current().workspace.Give(data); });
}

int TVMBackendParallelLaunch(FTVMParallelLambda task, void* data, int num_tasks) {
  return CatchAsStatus(
      [&] { ParallelLaunch(reinterpret_cast<ParallelTask>(task), data, num_tasks); });
}

int TVMBackendParallelBarrier(int /*task_id*/, TVMParallelGroupEnv* group) {
  return CatchAsStatus([&] { ParallelBarrier(reinterpret_cast<TaskGroup*>(group)); });
}

int TVMBackendRunOnce(void** flag, int (*initialize)(void*), void* data, int /*data_size*/) {
  if (__atomic_load_n(flag, __ATOMIC_ACQUIRE) != nullptr) return 0;
  const auto lock = LockInitializers();
  if (*flag != nullptr) return 0;
  const int status = initialize(data);
  if (status == 0) __atomic_store_n(flag, static_cast<void*>(flag), __ATOMIC_RELEASE);
  return status;
}
