#include "executor/executor_module.h"

namespace ferrule {
namespace {

// Keeps an NDArray alive. A bare DLTensor's memory must outlive its use, as in TVM.
NDArray Hold(const Ports& ports, size_t index, const AnyView& value) {
  const DLTensor& tensor = *value.As<DLTensor*>();
  ports[index].Check(ports.role(), tensor);
  return value.is_object() ? value.As<NDArray>() : NDArray::FromExternal(tensor);
}

}  // namespace

ExecutorModuleNode::ExecutorModuleNode(const char* type_key, ObjectPtr<Program> program)
    : session_(std::move(program), 0),
      inputs_(session_.inputs.size()),
      type_key_(type_key),
      outputs_(session_.outputs.size()) {
  for (size_t i = 0; i < inputs_.size(); ++i)
    inputs_[i].tensor = session_.program().inputs()[i].weight;
}

std::span<const ModuleFunction> ExecutorModuleNode::functions() const {
  using Self = ExecutorModuleNode;
  static constexpr ModuleFunction kTable[] = {
      Method<&Self::Run>("run"),
      Method<&Self::SetInput>("set_input"),
      Method<&Self::GetOutput>("get_output"),
      Method<&Self::GetInput>("get_input"),
      Method<&Self::SetInputZeroCopy>("set_input_zero_copy"),
      Method<&Self::SetOutputZeroCopy>("set_output_zero_copy"),
      Method<&Self::RunFromInputs>("run_from_inputs"),
      Method<&Self::GetNumInputs>("get_num_inputs"),
      Method<&Self::GetNumOutputs>("get_num_outputs"),
      Method<&Self::GetInputIndex>("get_input_index"),
      Method<&Self::GetOutputIndex>("get_output_index"),
      Method<&Self::GetInputName>("get_input_name"),
      Method<&Self::GetInputInfo>("get_input_info"),
      Method<&Self::GetOutputInfo>("get_output_info"),
      Method<&Self::GetMetadata>("get_metadata"),
  };
  return kTable;
}

void ExecutorModuleNode::UseInput(size_t index, NDArray tensor, bool owned) {
  if (program().inputs()[index].weight) {
    std::erase_if(unready_weights_, [&](const auto& weight) { return weight.first == index; });
    const bool ready = IsKernelReady(tensor);
    session_.BindWeight(
        index,
        ready ? tensor : unready_weights_.emplace_back(index, NDArray::CopyOf(tensor)).second);
  }
  session_.inputs[index] = &tensor.tensor();
  inputs_[index] = {std::move(tensor), owned};
}

void ExecutorModuleNode::CopyInput(size_t index, const DLTensor& tensor) {
  const Port& port = program().inputs()[index];
  port.Check("input", tensor);
  const NDArray own =
      inputs_[index].owned ? inputs_[index].tensor : NDArray::Empty(port.shape, port.dtype);
  port.Transfer(tensor, own);
  UseInput(index, own, true);
}

void ExecutorModuleNode::SetInput(AnyView key, const DLTensor* tensor) {
  const Session::Turn turn(session_);
  CopyInput(program().inputs().Require(key), *tensor);
}

void ExecutorModuleNode::SetInputZeroCopy(AnyView key, AnyView tensor) {
  const Session::Turn turn(session_);
  const size_t index = program().inputs().Require(key);
  UseInput(index, Hold(program().inputs(), index, tensor), false);
  outputs_are_private_ = false;  // It may be one of the live outputs.
}

void ExecutorModuleNode::SetOutputZeroCopy(AnyView key, AnyView tensor) {
  const Session::Turn turn(session_);
  const size_t index = program().outputs().Require(key);
  outputs_[index] = {Hold(program().outputs(), index, tensor), false};
  outputs_are_private_ = false;
}

NDArray ExecutorModuleNode::GetInput(AnyView key) {
  const Session::Turn turn(session_);
  const size_t index = program().inputs().Require(key);
  const Port& port = program().inputs()[index];
  // The caller may write to the result, so a shared weight becomes this executor's own.
  if (!inputs_[index].tensor) {
    UseInput(index, NDArray::Zeros(port.shape, port.dtype), true);
  } else if (inputs_[index].tensor.same_as(port.weight)) {
    CopyInput(index, port.weight);
  }
  return inputs_[index].tensor;
}

const NDArray& ExecutorModuleNode::Output(size_t index) {
  const Port& port = program().outputs()[index];
  if (!outputs_[index].tensor) outputs_[index] = {NDArray::Zeros(port.shape, port.dtype), true};
  return outputs_[index].tensor;
}

void ExecutorModuleNode::GetOutput(PackedArgs args, Any* result) {
  if (args.size() > 2) Throw(kTypeError, "get_output takes 1 or 2 arguments but got ", args.size());
  const Session::Turn turn(session_);
  const size_t index = program().outputs().Require(args[0]);
  if (args.size() == 1) {
    *result = Output(index);
    return;
  }
  const DLTensor& destination = *args[1].As<DLTensor*>();
  program().outputs()[index].Check("output", destination);
  program().outputs()[index].Transfer(Output(index), destination);
}

void ExecutorModuleNode::RunInTurn() {
  for (size_t i = 0; i < outputs_.size(); ++i) session_.outputs[i] = &Output(i).tensor();
  for (const auto& [index, stage] : unready_weights_) stage.CopyFrom(inputs_[index].tensor);
  session_.Run(outputs_are_private_);
}

void ExecutorModuleNode::Run() {
  const Session::Turn turn(session_);
  RunInTurn();
}

// The arguments are a device type and id, then pairs of key and tensor.
void ExecutorModuleNode::RunFromInputs(PackedArgs args, Any* result) {
  const Session::Turn turn(session_);
  MakeDevice(args[0], args[1]);
  for (size_t i = 2; i < args.size(); i += 2) {
    CopyInput(program().inputs().Require(args[i]), *args[i + 1].As<DLTensor*>());
  }
  RunInTurn();
  Array<NDArray> copies;
  for (const Buffer& output : outputs_) copies.push_back(NDArray::CopyOf(output.tensor));
  *result = std::move(copies);
}

ExecutorModuleNode::InfoMap ExecutorModuleNode::Describe(const Ports& ports) {
  Map<String, Any> shapes;
  Map<String, Any> dtypes;
  for (const size_t index : ports.required()) {
    shapes.Set(ports[index].name, Shape(ports[index].shape));
    dtypes.Set(ports[index].name, ports[index].dtype.name());
  }
  return {{"shape", shapes}, {"dtype", dtypes}};
}

}  // namespace ferrule
