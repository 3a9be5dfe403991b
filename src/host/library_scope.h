#ifndef FERRULE_HOST_LIBRARY_SCOPE_H_
#define FERRULE_HOST_LIBRARY_SCOPE_H_

#include "core/raised_flag.h"
#include "device/call_context.h"
#include "device/workspace.h"
#include "ferrule/core/status.h"

namespace ferrule {

// The per-thread state that calls into generated code need; one serves any number of them.
class LibraryScope {
 public:
  LibraryScope() { error_is_raised = false; }
  ~LibraryScope() { workspace_.Rewind(taken_); }

  // `environment` is where the code that runs next finds the functions that it calls by name.
  void Enter(Object* environment) { context_.current().library = environment; }

 private:
  ContextScope context_;
  Workspace& workspace_ = Workspace::OfThisThread();
  size_t taken_ = workspace_.taken();
};

}  // namespace ferrule

#endif  // FERRULE_HOST_LIBRARY_SCOPE_H_
