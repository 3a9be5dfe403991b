#ifndef FERRULE_NPU_NPU_BUILTINS_H_
#define FERRULE_NPU_NPU_BUILTINS_H_

#include "core/builtins.h"

namespace ferrule {

void ListNpuLoader(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_NPU_NPU_BUILTINS_H_
