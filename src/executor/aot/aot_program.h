#ifndef FERRULE_EXECUTOR_AOT_AOT_PROGRAM_H_
#define FERRULE_EXECUTOR_AOT_AOT_PROGRAM_H_

#include "executor/program.h"
#include "ferrule/module/module.h"
#include "ferrule/module/tensor_record.h"

namespace ferrule {

// The memory that `metadata` describes, with its constants collected.
RuntimeBundle AotMemory(const Metadata& metadata);

// A model that is one entry function, described by `get_metadata` or `get_c_metadata` in `code`
// or its imports. `parameters` supply the inputs of the same names.
ObjectPtr<Program> MakeAotProgram(const Module& code, const NamedTensors& parameters = {});

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_AOT_AOT_PROGRAM_H_
