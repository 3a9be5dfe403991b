#ifndef FERRULE_METADATA_METADATA_MODULE_H_
#define FERRULE_METADATA_METADATA_MODULE_H_

#include "ferrule/metadata/metadata.h"
#include "ferrule/module/module.h"

namespace ferrule {

// A module of kind `metadata_module`, whose function `get_metadata` gives `metadata`. If that is
// null, the first call finds `get_c_metadata` in the module's imports, or else in the registry.
FERRULE_API Module CreateMetadataModule(Metadata metadata = nullptr);

}  // namespace ferrule

#endif  // FERRULE_METADATA_METADATA_MODULE_H_
