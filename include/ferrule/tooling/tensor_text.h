// Tensors in IREE's notation: `2x3xf32=[1 2 3][4 5 6]`.
#ifndef FERRULE_TOOLING_TENSOR_TEXT_H_
#define FERRULE_TOOLING_TENSOR_TEXT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ferrule/device/ndarray.h"
#include "ferrule/metadata/metadata.h"

namespace ferrule {

// The most elements that text may describe; files are bounded by their own size instead.
inline constexpr size_t kMaxTextElements = size_t{1} << 30;
inline constexpr size_t kNoElementLimit = SIZE_MAX;

// The part before the `=`.
struct FERRULE_API TensorType {
  DataType dtype;
  std::vector<int64_t> shape;
  bool signless = false;  // `i8` takes the unsigned range too, and `si8` does not.

  // Nothing if `text` is not a shape and type; an error if it is one but past a limit.
  static std::optional<TensorType> Parse(std::string_view text);
};

// "2x3xf32".
FERRULE_API std::string FormatTensorType(DataType dtype, ShapeView shape);

// The same with ? for an extent that varies; "unknown" if the type or the rank is.
FERRULE_API std::string FormatTensorType(const TensorInfo& info);

// The part after the `=`. No items give zeros, and one fills the tensor.
FERRULE_API NDArray ParseTensorItems(const TensorType& type, std::string_view items);

// The whole notation, with floats that read back exactly and `...` after `max_elements`.
FERRULE_API std::string FormatTensor(const NDArray& tensor, size_t max_elements = kNoElementLimit);

}  // namespace ferrule

#endif  // FERRULE_TOOLING_TENSOR_TEXT_H_
