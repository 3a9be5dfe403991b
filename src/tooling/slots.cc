#include "device/quantization.h"
#include "ferrule/tooling/values.h"
#include "metadata/metadata_builder.h"

namespace ferrule {
namespace {

Slots ForTensors(std::string noun, const Array<TensorInfo>& tensors) {
  Slots slots{std::move(noun), true};
  for (const TensorInfo& tensor : tensors) slots.items.push_back({tensor});
  return slots;
}

}  // namespace

Slots Slots::ForInputs(const Model& model) {
  Slots slots = ForTensors("input", model.inputs());
  slots.find = [model](std::string_view name) { return model.FindInput(name); };
  return slots;
}

Slots Slots::ForOutputs(const Model& model, bool as_floats) {
  if (!model.knows_output_count()) return {"output"};
  MetadataBuilder builder("outputs");
  for (const TensorInfo& output : model.outputs()) {
    const bool converted = as_floats && Quantization{output->scale()}.Converts(output->dtype());
    MetadataBuilder::Tensor described = {output->name().str(),
                                         converted ? DataType::Float(32) : output->dtype(),
                                         {output->shape().begin(), output->shape().end()}};
    described.has_rank = output->has_rank();
    builder.AddTensor(MetadataBuilder::kOutput, described);
  }
  const TensorInfos outputs = builder.Finish()->outputs();
  Slots slots = ForTensors("output", {outputs.begin(), outputs.end()});
  slots.find = [model](std::string_view name) { return model.FindOutput(name); };
  return slots;
}

Slots Slots::ForArguments(const PackedFunc& function) {
  Slots slots{"argument", function->signature != nullptr};
  if (!slots.known) return slots;
  for (const ParameterInfo& parameter : function->signature->parameters) {
    slots.items.push_back({nullptr, parameter.accepts});
  }
  return slots;
}

std::string Slots::Describe() const {
  if (items.empty() || !items.front().tensor) return CountOf(items.size(), noun);
  return StrCat(CountOf(items.size(), noun), ": ", Join(items, [](const Slot& slot) {
                  return StrCat(Quote(slot.tensor->name()), " (", FormatTensorType(slot.tensor),
                                ")");
                }));
}

}  // namespace ferrule
