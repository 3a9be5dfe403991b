// Everything that a program needs to load and run models.
#ifndef FERRULE_FERRULE_H_
#define FERRULE_FERRULE_H_

#include "ferrule/core.h"
#include "ferrule/memory/runtime_bundle.h"
#include "ferrule/model/model.h"

#endif  // FERRULE_FERRULE_H_
