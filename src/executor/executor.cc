#include "ferrule/executor/executor.h"

#include <malloc.h>

#include <algorithm>
#include <array>

#include "executor/session.h"

namespace ferrule {
namespace {

// Puts each argument in its port's slot: the named ones first, then the others in order.
void Assign(const Ports& ports, const Arguments& arguments, std::vector<const DLTensor*>& slots) {
  const std::vector<size_t>& required = ports.required();
  for (const size_t index : required) slots[index] = nullptr;
  const auto fill = [&](size_t index, const DLTensor& tensor) {
    ports[index].Check(ports.role(), tensor);
    slots[index] = &tensor;
  };
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Argument argument = arguments[i];
    if (argument.name.empty()) continue;
    const size_t index = ports.Require(argument.name);
    if (ports[index].weight) Throw(kValueError, Quote(argument.name), " is a weight, not an input");
    if (slots[index] != nullptr)
      Throw(kValueError, ports.role(), " ", Quote(argument.name), " is given twice");
    fill(index, *argument.tensor);
  }
  auto next = required.begin();
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Argument argument = arguments[i];
    if (!argument.name.empty()) continue;
    while (next != required.end() && slots[*next] != nullptr) ++next;
    if (next == required.end()) {
      Throw(kValueError, "got ", CountOf(arguments.size(), ports.role()), " but the model has ",
            ports.DescribeRequired());
    }
    fill(*next, *argument.tensor);
  }
}

bool IsReleased(const ObjectPtr<ArrayNode>& results) {
  return results.use_count() == 1 &&
         std::all_of(results->items().begin(), results->items().end(),
                     [](const Any& tensor) { return tensor.payload<Object*>()->use_count() == 1; });
}

}  // namespace

struct Executor::State {
  Array<NDArray> Run(const Arguments& inputs, std::vector<KernelTime>* profile) {
    const Session::Turn turn(*session);
    Assign(session->program().inputs(), inputs, session->inputs);
    if (session->producer() != nullptr) return session->Produce(profile);
    const ObjectPtr<ArrayNode>& results = FreeResults();
    for (size_t i = 0; i < session->outputs.size(); ++i) {
      session->outputs[i] = results->items()[i].As<DLTensor*>();
    }
    session->Run(true, profile);
    return Array<NDArray>(results);
  }

  const ObjectPtr<ArrayNode>& FreeResults() {
    for (const ObjectPtr<ArrayNode>& results : recent_results) {
      if (IsReleased(results)) return results;
    }
    std::vector<Any> tensors;
    for (const Port& port : session->program().outputs().all()) {
      tensors.emplace_back(NDArray::Empty(port.shape, port.dtype));
    }
    recent_results[1] = std::exchange(recent_results[0], ArrayNode::Make(tensors, tensors.size()));
    return recent_results[0];
  }

  std::unique_ptr<Session> session;
  // Two, because `y = executor.Run(...)` still holds the last results during the next run.
  std::array<ObjectPtr<ArrayNode>, 2> recent_results;
};

Executor::Executor(std::unique_ptr<Session> session) : state_(new State{std::move(session), {}}) {}
Executor::Executor(Executor&& other) noexcept = default;
Executor& Executor::operator=(Executor&& other) noexcept = default;
Executor::~Executor() = default;

Executor::State& Executor::state() {
  if (!state_) Throw(kValueError, "the Executor has been moved from");
  return *state_;
}

Array<NDArray> Executor::Run(const Arguments& inputs) { return state().Run(inputs, nullptr); }

void Executor::Run(const Arguments& inputs, const Arguments& outputs) {
  Session& session = *state().session;
  const Session::Turn turn(session);
  Assign(session.program().inputs(), inputs, session.inputs);
  if (session.program().knows_output_count()) {
    Assign(session.program().outputs(), outputs, session.outputs);
  } else {
    session.outputs.clear();
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!outputs[i].name.empty())
        Throw(kValueError, "this model does not list its outputs, so give them in order");
      session.outputs.push_back(outputs[i].tensor);
    }
  }
  session.producer() != nullptr ? session.Deliver(session.Produce()) : session.Run(false);
}

void Executor::Trim() {
  const Session::Turn turn(*state().session);
  state_->recent_results = {};
  state_->session->Trim();
  malloc_trim(0);  // Or malloc may keep what was freed from the system.
}

std::vector<KernelTime> Executor::Profile(const Arguments& inputs) {
  std::vector<KernelTime> profile;
  state().Run(inputs, &profile);
  return profile;
}

}  // namespace ferrule
