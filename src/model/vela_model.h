#ifndef FERRULE_MODEL_VELA_MODEL_H_
#define FERRULE_MODEL_VELA_MODEL_H_

#include "ferrule/module/module.h"

namespace ferrule {

// A `.tflite` file that Vela has compiled, as a pipeline of NPU modules and CPU operators.
Module LoadVelaModel(const Bytes& content);

}  // namespace ferrule

#endif  // FERRULE_MODEL_VELA_MODEL_H_
