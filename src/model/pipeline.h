#ifndef FERRULE_MODEL_PIPELINE_H_
#define FERRULE_MODEL_PIPELINE_H_

#include <string>
#include <vector>

#include "device/quantization.h"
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
    Module model;
    std::vector<size_t> inputs;  // Values, in the order of the model's inputs.
    std::vector<size_t> outputs;
  };

  std::vector<Value> values;
  std::vector<Stage> stages;
  std::vector<size_t> inputs;
  std::vector<size_t> outputs;
};

// A model of kind `pipeline`, which imports its stages.
Module MakePipelineModule(Pipeline pipeline);

}  // namespace ferrule

#endif  // FERRULE_MODEL_PIPELINE_H_
