#ifndef FERRULE_MODEL_TFLITE_FILE_H_
#define FERRULE_MODEL_TFLITE_FILE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ferrule/core/data_type.h"
#include "ferrule/core/string.h"

namespace ferrule {

// The main subgraph of a TensorFlow Lite file, with every offset and index checked.
struct TfliteFile {
  struct Tensor {
    std::string name;
    DataType dtype;
    std::vector<int64_t> shape;
    double scale = 0;  // 0 unless one scale serves the whole tensor.
    int64_t zero_point = 0;
    Bytes data = nullptr;  // For a constant.
    bool is_variable = false;
    int64_t arena_offset = -1;  // Where a compiler has placed it, if one has.
  };

  struct Operator {
    std::string name;            // Such as "RESHAPE", or a custom operator's own.
    std::vector<size_t> inputs;  // Less the optional ones that are absent.
    std::vector<size_t> outputs;
    Bytes custom_options;
  };

  static bool Recognize(std::string_view content) {
    return content.size() >= 8 && content.substr(4, 4) == "TFL3";
  }
  static TfliteFile Parse(const Bytes& content);

  std::vector<Tensor> tensors;
  std::vector<Operator> operators;
  std::vector<size_t> inputs;
  std::vector<size_t> outputs;
};

}  // namespace ferrule

#endif  // FERRULE_MODEL_TFLITE_FILE_H_
