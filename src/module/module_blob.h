#ifndef FERRULE_MODULE_MODULE_BLOB_H_
#define FERRULE_MODULE_MODULE_BLOB_H_

#include "ferrule/module/module.h"

namespace ferrule {

// Builds the module tree that classic TVM embeds in a library as `__tvm_dev_mblob`, and returns
// its root. `library` stands for the library's own code.
Module ReadModuleBlob(const Bytes& blob, const Module& library);

}  // namespace ferrule

#endif  // FERRULE_MODULE_MODULE_BLOB_H_
