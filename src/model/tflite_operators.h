#ifndef FERRULE_MODEL_TFLITE_OPERATORS_H_
#define FERRULE_MODEL_TFLITE_OPERATORS_H_

#include "core/builtins.h"

namespace ferrule {

// The CPU operators that Vela commonly leaves around the NPU's: QUANTIZE, DEQUANTIZE and RESHAPE.
// Each is the global `tflite.op.<NAME>`:
//   PackedFunc(Array<TensorInfo> inputs, Array<TensorInfo> outputs, Bytes custom_options)
// It is called at load, and its result on each run with the input and then the output tensors.
void ListTfliteOperators(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_MODEL_TFLITE_OPERATORS_H_
