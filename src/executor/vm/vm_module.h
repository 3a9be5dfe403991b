#ifndef FERRULE_EXECUTOR_VM_VM_MODULE_H_
#define FERRULE_EXECUTOR_VM_VM_MODULE_H_

#include "executor/vm/code.h"

namespace ferrule::vm {

// A machine with TVM's function table: the executable's functions by name, `vm_initialization`,
// and the stateful `set_input`, `invoke_stateful` and `get_output`.
Module MakeVmModule(ObjectPtr<Code> code);

}  // namespace ferrule::vm

#endif  // FERRULE_EXECUTOR_VM_VM_MODULE_H_
