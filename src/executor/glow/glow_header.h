#ifndef FERRULE_EXECUTOR_GLOW_GLOW_HEADER_H_
#define FERRULE_EXECUTOR_GLOW_GLOW_HEADER_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ferrule/memory/runtime_bundle.h"

namespace ferrule {

// What the header of a Glow bundle says. Types and shapes appear only in its comments.
struct GlowHeader {
  struct Tensor {
    std::string name;
    DataType dtype;
    std::vector<int64_t> shape;
    std::vector<int64_t> strides;  // In elements; rows may be padded.
    double scale = 0;
    int64_t zero_point = 0;
    uint64_t offset = 0;
    uint64_t bytes = 0;  // Padding included.
  };

  struct Entry {
    std::string name;
    bool returns_status;  // Bundles from before May 2020 return nothing.
  };

  // Could this be one? It only looks for the line that names the model.
  static bool Recognize(std::string_view text);
  static GlowHeader Parse(std::string_view text);

  std::string model_name;
  std::vector<Tensor> placeholders;  // By offset.
  std::vector<Tensor> constants;     // Listed only by -bundle-api-verbose.
  std::vector<Entry> entries;
  std::optional<BundleLayout> layout;  // The static API's; the dynamic one has it in the code.
};

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_GLOW_GLOW_HEADER_H_
