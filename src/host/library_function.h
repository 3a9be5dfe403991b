#ifndef FERRULE_HOST_LIBRARY_FUNCTION_H_
#define FERRULE_HOST_LIBRARY_FUNCTION_H_

#include <string_view>

#include "ferrule/module/module.h"
#include "host/library_scope.h"

namespace ferrule {

// A function of a library, in either calling convention.
class LibraryFunction : public FunctionNode {
 public:
  // It keeps the code loaded, and imports what the code may call by name.
  const Module& environment() const { return environment_; }

 protected:
  LibraryFunction(ThrowingEntry entry, Module environment)
      : FunctionNode(entry), environment_(std::move(environment)) {}

  void Prepare(LibraryScope& scope) const { scope.Enter(library_); }

  // Host code for a GPU refuses CPU tensors before it reaches the device; this says why.
  void RefuseIfForAnotherDevice(const Error& error) const;

 private:
  Module environment_;
  Object* library_ = environment_.operator->();
};

// What generated code gets for `name`: a function that never dies, and that looks the name up in
// the calling library's imports and then in the registry. Throws if neither has it now.
const PackedFunc& LookUpForLibrary(std::string_view name);

}  // namespace ferrule

#endif  // FERRULE_HOST_LIBRARY_FUNCTION_H_
