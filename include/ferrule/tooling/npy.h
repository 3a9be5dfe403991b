// NumPy's file formats.
#ifndef FERRULE_TOOLING_NPY_H_
#define FERRULE_TOOLING_NPY_H_

#include <string>
#include <vector>

#include "ferrule/core/string.h"
#include "ferrule/device/ndarray.h"

namespace ferrule {

inline constexpr size_t kMaxNpyHeaderBytes = 65535;

struct NamedArray {
  std::string name;
  NDArray array;
};

FERRULE_API bool IsNpy(std::string_view content);
FERRULE_API bool IsNpz(std::string_view content);

// Reads the array at `*offset` in `content`, and moves the offset past it. The result is compact,
// aligned and little-endian; where the bytes already are, it is a view of `content`.
FERRULE_API NDArray ReadNpy(const Bytes& content, size_t* offset);

// What goes before the bytes of a compact tensor to make a `.npy` file.
FERRULE_API std::string NpyHeader(DataType dtype, ShapeView shape);

FERRULE_API std::vector<NamedArray> ReadNpz(const Bytes& content);
FERRULE_API Bytes WriteNpz(const std::vector<NamedArray>& arrays);

// NumPy stores bfloat16 and most 8-bit floats as untyped bytes. If `array` was stored that way and
// `wanted` is such a type of the same size, this gives it that type; otherwise it is unchanged.
FERRULE_API NDArray RecoverDataType(const NDArray& array, DataType wanted);

}  // namespace ferrule

#endif  // FERRULE_TOOLING_NPY_H_
