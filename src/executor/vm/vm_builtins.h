// The functions that Relax executables call by name.
#ifndef FERRULE_EXECUTOR_VM_VM_BUILTINS_H_
#define FERRULE_EXECUTOR_VM_VM_BUILTINS_H_

#include "core/builtins.h"

namespace ferrule::vm {

// `vm.builtin.*`: the checks, and then storage, shapes, tuples and closures.
void ListCheckBuiltins(const AddBuiltin& add);
void ListValueBuiltins(const AddBuiltin& add);

// `tvm.contrib.sort.*` and `relax.run.*`.
void ListOperators(const AddBuiltin& add);

}  // namespace ferrule::vm

#endif  // FERRULE_EXECUTOR_VM_VM_BUILTINS_H_
