#ifndef FERRULE_NPU_TRIX_TRIX_DRIVER_H_
#define FERRULE_NPU_TRIX_TRIX_DRIVER_H_

#include "core/builtins.h"

namespace ferrule {

// `npu.driver.trix`, whose program is a whole `.tvn` file, and `npu.trix.describe`, which reads
// that file's metadata. They are built only where the vendor's headers are found.
void ListTrixDriver(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_NPU_TRIX_TRIX_DRIVER_H_
