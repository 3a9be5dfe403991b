#ifndef FERRULE_EXECUTOR_GRAPH_GRAPH_PROGRAM_H_
#define FERRULE_EXECUTOR_GRAPH_GRAPH_PROGRAM_H_

#include <string>
#include <vector>

#include "executor/graph/graph.h"
#include "executor/program.h"
#include "ferrule/module/module.h"
#include "ferrule/module/tensor_record.h"

namespace ferrule {

// The parts of a model for TVM's graph executor, apart from its code.
struct GraphSource {
  Bytes json;
  NamedTensors parameters;
  std::vector<std::string> output_names;  // If empty: output0, output1 and so on.
  // TVM's hook for weights that live in the code: (module, like, storage id, device) -> NDArray.
  PackedFunc lookup_linked;
  Bytes constants = nullptr;  // From a package: the block in which the parameters lie.
};

class GraphProgram final : public Program {
 public:
  GraphProgram(const GraphSource& source, const Module& code);

  std::unique_ptr<Runner> CreateRunner() const override;

 private:
  friend class GraphRunner;

  // Where an entry's bytes are during a run.
  struct Place {
    enum Kind : uint8_t { kActivation, kInput, kOutput } kind = kActivation;
    size_t index = 0;  // An offset in the activations, or a port.
  };

  std::vector<Bytes> FindWeights(const GraphSource& source, const Module& code) const;
  std::vector<size_t> AssignPlaces();
  void PlanMemory(const std::vector<Bytes>& weights, const std::vector<size_t>& roots);
  void DescribePorts(const std::vector<Bytes>& weights,
                     const std::vector<std::string>& output_names);
  void FindFunctions(const Module& code);

  Graph graph_;
  std::vector<Place> places_;  // By entry.
  // Outputs whose value is already an input or an earlier output, and so has to be copied.
  std::vector<size_t> copied_outputs_;
  std::vector<PackedFunc> functions_;  // By node; null where there is nothing to call.
};

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_GRAPH_GRAPH_PROGRAM_H_
