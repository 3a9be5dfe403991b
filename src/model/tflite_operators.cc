#include "model/tflite_operators.h"

#include "executor/program.h"

namespace ferrule {
namespace {

using Tensors = Array<TensorInfo>;

[[noreturn]] void Refuse(const Port& from, const Port& to) {
  Throw(kNotImplementedError, "it cannot turn ", from.Describe(), " into ", to.Describe());
}

std::pair<Port, Port> Ends(const Tensors& inputs, const Tensors& outputs) {
  if (inputs.empty() || outputs.size() != 1) Throw(kValueError, "it needs an input and one output");
  return {Port(inputs[0]), Port(outputs[0])};
}

PackedFunc Convert(const Tensors& inputs, const Tensors& outputs, const Bytes& /*options*/) {
  const auto [from, to] = Ends(inputs, outputs);
  if (from.shape != to.shape) Refuse(from, to);
  const Quantization source = from.quantization;
  const Quantization target = to.quantization;
  if (from.takes_floats && to.takes_floats) {
    return [source, target](const DLTensor* x, const DLTensor* y) {
      source.Requantize(*x, target, *y);
    };
  }
  if (from.takes_floats && to.dtype == DataType::Float(32)) {
    return [source](const DLTensor* x, const DLTensor* y) { source.Dequantize(*x, *y); };
  }
  if (!to.takes_floats || from.dtype != DataType::Float(32)) Refuse(from, to);
  return [target](const DLTensor* x, const DLTensor* y) { target.Quantize(*x, *y); };
}

// A second input, the new shape, says nothing that the output does not.
PackedFunc Reshape(const Tensors& inputs, const Tensors& outputs, const Bytes& /*options*/) {
  const auto [from, to] = Ends(inputs, outputs);
  if (from.dtype != to.dtype || from.bytes != to.bytes) Refuse(from, to);
  return &CopyFirstToLast;
}

}  // namespace

void ListTfliteOperators(const AddBuiltin& add) {
  for (const char* name : {"QUANTIZE", "DEQUANTIZE"}) add(StrCat("tflite.op.", name), &Convert);
  for (const char* name : {"RESHAPE", "SQUEEZE", "EXPAND_DIMS"})
    add(StrCat("tflite.op.", name), &Reshape);
}

}  // namespace ferrule
