#include "executor/session.h"

#include <algorithm>

#include "device/call_context.h"

namespace ferrule {
namespace {

const NDArray& StageFor(const Port& port, NDArray& stage) {
  if (!stage) stage = NDArray::Empty(port.shape, port.dtype);
  return stage;
}

const DLTensor& Supplied(const Ports& ports, size_t index, const DLTensor* tensor) {
  if (tensor == nullptr) {
    Throw(kValueError, ports.role(), " ", Quote(ports[index].name), " is missing: the model has ",
          ports.DescribeRequired());
  }
  return *tensor;
}

}  // namespace

Session::Session(ObjectPtr<Program> program, int max_threads)
    : inputs(program->inputs().size()),
      outputs(program->outputs().size()),
      program_(std::move(program)),
      runner_(program_->CreateRunnerWithWeights()),
      max_threads_(max_threads),
      staged_inputs_(inputs.size()),
      staged_outputs_(outputs.size()) {}

bool Session::OverlapsEarlierOutput(size_t output) const {
  const Ports& ports = program_->outputs();
  const DLTensor& tensor = Supplied(ports, output, outputs[output]);
  const auto name = [&](size_t i) { return i < ports.size() ? Quote(ports[i].name) : StrCat(i); };
  bool shares_range = false;
  for (size_t other = 0; other < output; ++other) {
    if (!Overlaps(tensor, *outputs[other])) continue;
    // Strided outputs may interleave without touching; compact ones cannot both be right.
    if (IsCompact(tensor) && IsCompact(*outputs[other]))
      Throw(kValueError, "outputs ", name(other), " and ", name(output), " overlap");
    shares_range = true;
  }
  return shares_range;
}

Array<NDArray> Session::Produce(std::vector<KernelTime>* profile) {
  for (size_t i = 0; i < inputs.size(); ++i) Supplied(program_->inputs(), i, inputs[i]);
  ContextScope scope;
  if (max_threads_ > 0) scope.current().max_threads = max_threads_;
  Array<NDArray> results = producer_->Produce(inputs, profile);
  if (program_->knows_output_count() && results.size() != program_->outputs().size())
    Throw(kRuntimeError, "the model gave ", CountOf(results.size(), "result"), " but has ",
          program_->outputs().DescribeRequired());
  return results;
}

void Session::Deliver(const Array<NDArray>& results) {
  if (results.size() != outputs.size())
    Throw(kValueError, "got ", CountOf(outputs.size(), "output"), " but the model gave ",
          results.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    OverlapsEarlierOutput(i);
    if (results[i].dtype() == outputs[i]->dtype && results[i].shape() == ShapeOf(*outputs[i]))
      continue;
    Throw(kValueError, "output ", i, " is ", DescribeTensor(*outputs[i]), " but the result is ",
          DescribeTensor(results[i]));
  }
  for (size_t i = 0; i < outputs.size(); ++i) results[i].CopyTo(*outputs[i]);
}

void Session::Trim() {
  std::ranges::fill(staged_inputs_, nullptr);
  std::ranges::fill(staged_outputs_, nullptr);
  if (producer_ != nullptr) producer_->Trim();
}

bool Session::IsUsableInPlace(size_t output) const {
  if (OverlapsEarlierOutput(output)) return false;
  const Ports& ports = program_->outputs();
  const DLTensor& tensor = *outputs[output];
  const std::vector<size_t>& required = program_->inputs().required();
  return ports[output].dtype == tensor.dtype && IsKernelReady(tensor) &&
         std::none_of(required.begin(), required.end(),
                      [&](size_t i) { return Overlaps(tensor, *inputs[i]); });
}

void Session::Run(bool outputs_are_private, std::vector<KernelTime>* profile) {
  for (const size_t i : program_->inputs().required()) {
    const DLTensor* tensor = &Supplied(program_->inputs(), i, inputs[i]);
    const Port& port = program_->inputs()[i];
    if (!IsKernelReady(*tensor) || tensor->data == nullptr || port.dtype != tensor->dtype) {
      const NDArray& stage = StageFor(port, staged_inputs_[i]);
      port.Transfer(*tensor, stage);
      tensor = &stage.tensor();
    }
    runner_->BindInput(i, DataOf(*tensor));
  }

  to_copy_out_.clear();
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs_are_private || (IsUsableInPlace(i) && outputs[i]->data != nullptr)) {
      runner_->BindOutput(i, DataOf(*outputs[i]));
    } else {
      runner_->BindOutput(i, StageFor(program_->outputs()[i], staged_outputs_[i]).data());
      to_copy_out_.push_back(i);
    }
  }

  ContextScope scope;
  if (max_threads_ > 0) scope.current().max_threads = max_threads_;
  runner_->Run(profile);
  for (const size_t i : to_copy_out_)
    program_->outputs()[i].Transfer(staged_outputs_[i], *outputs[i]);
}

}  // namespace ferrule
