#ifndef FERRULE_DEVICE_QUANTIZATION_H_
#define FERRULE_DEVICE_QUANTIZATION_H_

#include <cstdint>

#include "ferrule/core/data_type.h"

namespace ferrule {

// A stored integer q stands for scale * (q - zero_point). Conversions round as LiteRT's reference
// kernels do, and take compact CPU tensors of one shape.
struct Quantization {
  double scale = 0;  // 0 means not quantised.
  int64_t zero_point = 0;

  bool operator==(const Quantization&) const = default;

  // Can float32 be converted to and from `stored`?
  bool Converts(DataType stored) const;
  // Throws for a scale or zero point that makes no sense for `stored`.
  void Check(DataType stored) const;

  void Quantize(const DLTensor& floats, const DLTensor& stored) const;
  void Dequantize(const DLTensor& stored, const DLTensor& floats) const;
  void Requantize(const DLTensor& stored, const Quantization& target,
                  const DLTensor& converted) const;
};

}  // namespace ferrule

#endif  // FERRULE_DEVICE_QUANTIZATION_H_
