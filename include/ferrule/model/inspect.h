#ifndef FERRULE_MODEL_INSPECT_H_
#define FERRULE_MODEL_INSPECT_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ferrule/model/model.h"

namespace ferrule {

struct ModelDescription {
  struct ModuleEntry {
    std::string type_key;
    Array<String> functions;
    std::vector<size_t> imports;  // Positions in `modules`.
  };

  struct Weight {
    std::string name;
    DataType dtype;
    std::vector<int64_t> shape;
  };

  std::string format;     // Such as "tvm-aot", "glow", "pipeline" or "kernel-library".
  std::string container;  // How the files are arranged.
  std::string architecture;
  std::string obstacle;  // Why it cannot run on this machine; empty if it can.

  std::vector<ModuleEntry> modules;  // The root first.
  Array<TensorInfo> inputs;
  Array<TensorInfo> outputs;
  std::vector<Weight> weights;  // Those that are stored apart from the code.
  // Bytes by Region. Set only for a model whose signature could be read.
  std::optional<std::array<uint64_t, 3>> memory;
};

// Describes whatever Model::Load or Module::LoadFromFile is meant for. A library that cannot be
// loaded here, such as one for another architecture, is described from its bytes. One that can is
// loaded, which runs its constructors.
FERRULE_API ModelDescription Inspect(const std::string& path, const ModelOptions& options = {});

}  // namespace ferrule

#endif  // FERRULE_MODEL_INSPECT_H_
