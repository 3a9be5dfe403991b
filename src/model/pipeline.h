#ifndef FERRULE_MODEL_PIPELINE_H_
#define FERRULE_MODEL_PIPELINE_H_

#include <string>
#include <vector>

#include "core/builtins.h"
#include "device/quantization.h"
#include "executor/program.h"
#include "ferrule/module/module.h"

namespace ferrule {

// Models that run one after another, joined by the values that they read and write.
struct Pipeline {
  struct Value {
    std::string name;
    DataType dtype;
    std::vector<int64_t> shape;
    Quantization quantization;
    Bytes constant = nullptr;
    bool is_state = false;  // Each executor keeps it from one run to the next.
  };

  struct Stage {
    std::vector<size_t> inputs;  // Values, in the order of the model's inputs.
    std::vector<size_t> outputs;
  };

  std::vector<Value> values;
  std::vector<Stage> stages;
  std::vector<size_t> inputs;
  std::vector<size_t> outputs;
  Bytes constants = nullptr;  // From a package: the block in which the constant values lie.
};

// A model of kind `pipeline`, which imports `models`: one for each stage.
Module MakePipelineModule(Pipeline pipeline, std::span<const Module> models);

void ListPipelineLoader(const AddBuiltin& add);

ObjectPtr<Program> MakePipelineProgram(const Pipeline& pipeline, const Array<Module>& models);

// These two take what MakePipelineProgram gave. The first has the bytes of constants and of
// activations that the stages hold.
Shape MemoryOfStages(const Program& program);
Pipeline WithCollectedConstants(const Program& program);

}  // namespace ferrule

#endif  // FERRULE_MODEL_PIPELINE_H_
