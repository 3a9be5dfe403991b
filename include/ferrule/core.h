// Everything in ferrule::core: objects, functions, tensors, modules and metadata.
#ifndef FERRULE_CORE_H_
#define FERRULE_CORE_H_

#include "ferrule/core/array.h"
#include "ferrule/core/map.h"
#include "ferrule/core/reflection.h"
#include "ferrule/core/registry.h"
#include "ferrule/device/ndarray.h"
#include "ferrule/device/thread_pool.h"
#include "ferrule/metadata/metadata_module.h"
#include "ferrule/module/module.h"

#endif  // FERRULE_CORE_H_
