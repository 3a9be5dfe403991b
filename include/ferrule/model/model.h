#ifndef FERRULE_MODEL_MODEL_H_
#define FERRULE_MODEL_MODEL_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ferrule/executor/executor.h"
#include "ferrule/metadata/metadata.h"
#include "ferrule/model/package.h"
#include "ferrule/module/module.h"

namespace ferrule {

class Program;
class RuntimeBundle;

struct ModelOptions {
  // The most threads that one run of this model may use; 0 leaves it to the pool.
  int max_threads = 0;

  // For a Glow bundle: which placeholders are outputs, if it has more than two.
  std::vector<std::string> output_names;
  // For a Glow bundle or a Relax model: which function to run, if it has several.
  std::string entry;
};

// A Glow bundle that is linked into the program.
struct LinkedGlowBundle {
  template <typename Result>
  LinkedGlowBundle(std::string_view header_text, Result (*function)(uint8_t*, uint8_t*, uint8_t*),
                   std::span<const uint8_t> weight_bytes, const void* bundle_config = nullptr)
      : header(header_text),
        entry(reinterpret_cast<void*>(function)),
        weights(weight_bytes),
        config(bundle_config) {}

  std::string_view header;  // The text of N.h.
  void* entry;
  std::span<const uint8_t> weights;  // Used in place if aligned, so they must outlive the model.
  const void* config;                // &N_config, for the dynamic API.
};

// A compiled model, checked and ready to run. It is immutable: share it between threads freely,
// and give each its own Executor.
class FERRULE_API Model {
 public:
  // `path` is a model's file, its folder, or any one of its files.
  static Model Load(const std::string& path, const ModelOptions& options = {});
  // The same with no file on disk: from one file's content, or from a folder's files by their paths
  // in it. Parts may be used where they lie, so a Bytes::View needs an owner, or memory that lasts.
  static Model LoadFromMemory(const Bytes& content, const ModelOptions& options = {});
  static Model LoadFromMemory(const std::map<std::string, Bytes>& files,
                              const ModelOptions& options = {});

  // From a module tree, such as Module::SystemLib().
  static Model FromModule(const Module& root, const ModelOptions& options = {});
  static Model FromGlow(const LinkedGlowBundle& bundle, const ModelOptions& options = {});

  // Writes a `.frl` package; see SavePackage.
  void Save(const std::string& path, const PackageOptions& options = {}) const {
    SavePackage(root_, path, options);
  }

  // Cheap: it allocates activations, and shares the weights. It may outlive the model.
  Executor CreateExecutor() const;

  // In the order that Executor::Run takes and gives them. Weights are not inputs.
  Array<TensorInfo> inputs() const;
  Array<TensorInfo> outputs() const;
  // If not, as for some Relax models, an output of unknown type may turn out to be several.
  bool knows_output_count() const;

  // The position in those lists.
  std::optional<size_t> FindInput(std::string_view name) const;
  std::optional<size_t> FindOutput(std::string_view name) const;

  Metadata metadata() const;
  const RuntimeBundle& bundle() const;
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
