#ifndef FERRULE_EXECUTOR_AOT_AOT_FACTORY_H_
#define FERRULE_EXECUTOR_AOT_AOT_FACTORY_H_

#include "core/builtins.h"

namespace ferrule {

// The loader for `AotExecutorFactory`, and `tvm.aot_executor.create`.
void ListAotBuiltins(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_AOT_AOT_FACTORY_H_
