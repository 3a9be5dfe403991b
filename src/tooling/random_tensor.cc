#include <cstring>
#include <random>

#include "ferrule/tooling/values.h"
#include "tooling/element.h"

namespace ferrule {

NDArray RandomTensor(ShapeView shape, DataType dtype, uint64_t seed) {
  NDArray tensor = NDArray::Zeros(shape, dtype);
  const ElementCodec codec(dtype);
  if (!codec.is_numeric()) return tensor;
  // Only the engine is used, since distributions differ between standard libraries.
  std::mt19937_64 random(seed);
  const bool any_byte = dtype == DataType::Int(8) || dtype == DataType::UInt(8);
  char* const end = tensor.data<char>() + tensor.byte_size();
  for (char* element = tensor.data<char>(); element != end; element += codec.bytes()) {
    const uint64_t bits = random();
    if (!codec.is_float()) {
      *element = static_cast<char>(any_byte ? bits : bits & 1);
    } else if (!codec.FromDouble(static_cast<double>(static_cast<int64_t>(bits)) * 0x1p-63,
                                 element)) {
      codec.FromDouble(1, element);
    }
  }
  return tensor;
}

}  // namespace ferrule
