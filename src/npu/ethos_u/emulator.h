#ifndef FERRULE_NPU_ETHOS_U_EMULATOR_H_
#define FERRULE_NPU_ETHOS_U_EMULATOR_H_

#include "core/builtins.h"

namespace ferrule {

// `npu.driver.ethos-u`: a functional emulator of Arm's Ethos-U55 and U65. Its program is the
// driver payload that Vela writes.
void ListEthosUDriver(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_NPU_ETHOS_U_EMULATOR_H_
