#include <cstring>
#include <deque>

#include "executor/graph/graph_program.h"
#include "executor/timed_calls.h"

namespace ferrule {

class GraphRunner final : public Runner {
 public:
  explicit GraphRunner(const GraphProgram& program)
      : program_(program),
        graph_(program.graph_),
        activations_(program.bundle().Allocate(Region::kActivations)),
        inputs_(graph_.arguments.size()),
        outputs_(graph_.heads.size()) {
    for (size_t entry = 0; entry < graph_.entries.size(); ++entry)
      AddTensor(entry, graph_.entries[entry].shape);
    std::vector<DLTensor*> arguments;
    for (size_t id = 0; id < graph_.nodes.size(); ++id) {
      if (!program.functions_[id]) continue;
      const Graph::Node& node = graph_.nodes[id];
      const auto tensor_for = [&](size_t entry) {
        return node.flatten ? AddFlatTensor(entry) : &tensors_[entry];
      };
      arguments.clear();
      for (const size_t entry : node.inputs) arguments.push_back(tensor_for(entry));
      for (size_t i = 0; i < node.output_count; ++i)
        arguments.push_back(tensor_for(node.first_output + i));
      calls_.Add(program.functions_[id], arguments);
    }
  }

  void BindInput(size_t index, void* data) override { inputs_[index].Bind(data); }
  void BindOutput(size_t index, void* data) override { outputs_[index].Bind(data); }

  void Run(std::vector<KernelTime>* profile) override {
    RunCalls(calls_, profile);
    for (const size_t output : program_.copied_outputs_) {
      const size_t entry = graph_.heads[output];
      std::memcpy(outputs_[output].data, tensors_[entry].data, graph_.entries[entry].bytes);
    }
  }

 private:
  // An input or output, with every prepared tensor that stands for its bytes.
  struct Binding {
    void Bind(void* address) {
      data = address;
      for (DLTensor* tensor : tensors) tensor->data = address;
    }

    void* data = nullptr;
    std::vector<DLTensor*> tensors;
  };

  DLTensor* AddTensor(size_t entry, ShapeView shape) {
    DLTensor& tensor = tensors_.emplace_back(
        CompactTensor(nullptr, shape, ToClassic(graph_.entries[entry].dtype)));
    const GraphProgram::Place& place = program_.places_[entry];
    if (place.kind == GraphProgram::Place::kActivation) {
      tensor.data = activations_.data<char>() + place.index;
    } else {
      (place.kind == GraphProgram::Place::kInput ? inputs_ : outputs_)[place.index]
          .tensors.push_back(&tensor);
    }
    return &tensor;
  }

  DLTensor* AddFlatTensor(size_t entry) {
    const Graph::Entry& described = graph_.entries[entry];
    return AddTensor(entry,
                     {&flat_extents_.emplace_back(described.bytes / described.dtype.bytes()), 1});
  }

  const GraphProgram& program_;
  const Graph& graph_;
  NDArray activations_;
  std::vector<Binding> inputs_;
  std::vector<Binding> outputs_;
  std::deque<DLTensor> tensors_;  // One for each entry, and then the flattened ones.
  std::deque<int64_t> flat_extents_;
  CallList calls_;
};

std::unique_ptr<Runner> GraphProgram::CreateRunner() const {
  return std::make_unique<GraphRunner>(*this);
}

}  // namespace ferrule
