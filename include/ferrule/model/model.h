#ifndef FERRULE_MODEL_MODEL_H_
#define FERRULE_MODEL_MODEL_H_

#include <string>

#include "ferrule/executor/executor.h"
#include "ferrule/metadata/metadata.h"
#include "ferrule/module/module.h"

namespace ferrule {

class Program;

struct ModelOptions {
  // The most threads that one run of this model may use; 0 leaves it to the pool.
  int max_threads = 0;
};

// A compiled model, checked and ready to run. It is immutable: share it between threads freely,
// and give each its own Executor.
class FERRULE_API Model {
 public:
  static Model Load(const std::string& path, const ModelOptions& options = {});
  // From a module tree, such as Module::SystemLib().
  static Model FromModule(const Module& root, const ModelOptions& options = {});

  // Cheap: it allocates activations, and shares the weights. It may outlive the model.
  Executor CreateExecutor() const;

  // In the order that Executor::Run takes and gives them. Weights are not inputs.
  Array<TensorInfo> inputs() const;
  Array<TensorInfo> outputs() const;
  Metadata metadata() const;
  const Module& module() const { return root_; }

 private:
  Model(Module root, ObjectRef program, int max_threads)
      : root_(std::move(root)), program_(std::move(program)), max_threads_(max_threads) {}

  const Program& program() const;

  Module root_;
  ObjectRef program_;
  int max_threads_;
};

}  // namespace ferrule

#endif  // FERRULE_MODEL_MODEL_H_
