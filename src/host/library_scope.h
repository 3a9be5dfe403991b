#ifndef FERRULE_HOST_LIBRARY_SCOPE_H_
#define FERRULE_HOST_LIBRARY_SCOPE_H_

#include "device/kernel_thread.h"
#include "ferrule/core/status.h"

namespace ferrule {

// The per-thread state that calls into generated code need; one serves any number of them.
class LibraryScope {
 public:
  LibraryScope() { thread_.has_error = false; }
  ~LibraryScope() { thread_.workspace.Rewind(taken_); }

  // `environment` is where the code that runs next finds the functions that it calls by name.
  void Enter(Object* environment) { context_.current().library = environment; }

 private:
  KernelThread& thread_ = KernelThread::Current();
  ContextScope context_{thread_.context};
  size_t taken_ = thread_.workspace.taken();
};

}  // namespace ferrule

#endif  // FERRULE_HOST_LIBRARY_SCOPE_H_
