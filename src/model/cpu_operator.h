#ifndef FERRULE_MODEL_CPU_OPERATOR_H_
#define FERRULE_MODEL_CPU_OPERATOR_H_

#include <string>

#include "core/builtins.h"
#include "ferrule/metadata/metadata.h"
#include "ferrule/module/module.h"

namespace ferrule {

// A TensorFlow Lite operator that Vela left to the CPU, as a model of its own. The metadata's
// module name is the operator's.
Module MakeCpuOperator(const Metadata& metadata, const Bytes& custom_options);

void ListCpuOperatorLoader(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_MODEL_CPU_OPERATOR_H_
