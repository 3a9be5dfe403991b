#ifndef FERRULE_EXECUTOR_VM_VM_FACTORY_H_
#define FERRULE_EXECUTOR_VM_VM_FACTORY_H_

#include "core/builtins.h"
#include "ferrule/module/module.h"

namespace ferrule::vm {

inline constexpr const char* kExecutableKind = "relax.VMExecutable";

// The same executable, with `entry` as the function that a Model runs. Null if `root` is not one.
Module WithEntry(const Module& root, std::string_view entry);

// The loader for executables, and all that they call.
void ListVmBuiltins(const AddBuiltin& add);

}  // namespace ferrule::vm

#endif  // FERRULE_EXECUTOR_VM_VM_FACTORY_H_
