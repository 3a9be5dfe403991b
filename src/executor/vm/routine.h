// A bytecode function, arranged to be run many times.
#ifndef FERRULE_EXECUTOR_VM_ROUTINE_H_
#define FERRULE_EXECUTOR_VM_ROUTINE_H_

#include <span>
#include <vector>

#include "executor/vm/bytecode.h"
#include "ferrule/core/function.h"

namespace ferrule::vm {

// Making a small tensor takes longer than the kernel that fills it. So those that have a fixed size
// and that only kernels see are made once, by `setup`, and kept from one call to the next.
struct Routine {
  // `callees` has each external function of the executable.
  static Routine Of(const Executable& executable, const Function& function,
                    std::span<const PackedFunc> callees);

  size_t kept = 0;
  std::vector<Instruction> setup;  // Its registers are the kept values.
  std::vector<Instruction> steps;  // A jump's target is a position among these.
};

}  // namespace ferrule::vm

#endif  // FERRULE_EXECUTOR_VM_ROUTINE_H_
