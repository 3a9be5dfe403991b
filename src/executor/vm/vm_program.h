#ifndef FERRULE_EXECUTOR_VM_VM_PROGRAM_H_
#define FERRULE_EXECUTOR_VM_VM_PROGRAM_H_

#include <functional>

#include "executor/program.h"
#include "executor/vm/code.h"

namespace ferrule::vm {

// One function of an executable, as a model of tensors: tuples are flattened, a shape is a vector
// of int64, and a scalar has rank 0. An empty `entry` means "main", or the only function. If
// `link` throws, the program can be described but not run.
ObjectPtr<Program> MakeVmProgram(const Image& image, std::string_view entry,
                                 const std::function<ObjectPtr<Code>()>& link);

}  // namespace ferrule::vm

#endif  // FERRULE_EXECUTOR_VM_VM_PROGRAM_H_
