#ifndef FERRULE_DEVICE_KERNEL_THREAD_H_
#define FERRULE_DEVICE_KERNEL_THREAD_H_

#include "core/per_thread.h"
#include "core/raised_flag.h"
#include "device/call_context.h"
#include "device/workspace.h"

namespace ferrule {

// All that a thread needs to call a kernel. It is in one place because, in a shared library,
// finding each thread-local variable is a call of its own.
struct KernelThread {
  static KernelThread& Current() { return PerThread<KernelThread>::Get(); }

  Workspace workspace;
  CallContext& context = CallContext::OfThisThread();
  bool& has_error = error_is_raised;
};

}  // namespace ferrule

#endif  // FERRULE_DEVICE_KERNEL_THREAD_H_
