#ifndef FERRULE_METADATA_CORE_BUILTINS_H_
#define FERRULE_METADATA_CORE_BUILTINS_H_

#include "core/builtins.h"

namespace ferrule {

// The globals and loaders of ferrule::core.
void ListCoreBuiltins(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_METADATA_CORE_BUILTINS_H_
