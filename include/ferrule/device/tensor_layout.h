// Sizes, layout tests and copies for any DLTensor.
#ifndef FERRULE_DEVICE_TENSOR_LAYOUT_H_
#define FERRULE_DEVICE_TENSOR_LAYOUT_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "ferrule/core/data_type.h"
#include "ferrule/core/shape.h"
#include "ferrule/device/device_api.h"

namespace ferrule {

inline constexpr size_t kMaxRank = 128;
inline constexpr size_t kMaxTensorBytes = size_t{1} << 46;

inline ShapeView ShapeOf(const DLTensor& tensor) {
  return {tensor.shape, static_cast<size_t>(tensor.ndim)};
}

inline char* DataOf(const DLTensor& tensor) {
  return static_cast<char*>(tensor.data) + tensor.byte_offset;
}

// The size of a compact tensor. Refuses negative extents and anything past the limits above.
FERRULE_API size_t ByteSize(ShapeView shape, DataType dtype);
inline size_t ByteSize(const DLTensor& tensor) { return ByteSize(ShapeOf(tensor), tensor.dtype); }

// A compact, row-major CPU tensor over memory and extents that the caller keeps alive.
inline DLTensor CompactTensor(const void* data, ShapeView shape, DLDataType dtype) {
  return {const_cast<void*>(data),
          kCpu,
          static_cast<int>(shape.size()),
          dtype,
          const_cast<int64_t*>(shape.data()),
          nullptr,
          0};
}

FERRULE_API bool IsCompact(const DLTensor& tensor);
inline bool IsCompactOnCpu(const DLTensor& tensor) {
  return tensor.device.device_type == kDLCPU && IsCompact(tensor);
}

// Can generated code use this memory as it is?
inline bool IsKernelReady(const DLTensor& tensor) {
  return reinterpret_cast<uintptr_t>(DataOf(tensor)) % kAlignment == 0 && IsCompact(tensor);
}

// Do the address ranges that two CPU tensors span intersect?
FERRULE_API bool Overlaps(const DLTensor& a, const DLTensor& b);

// Copies between tensors of one type and shape. On the CPU they may be strided and may overlap.
FERRULE_API void CopyTensor(const DLTensor& from, const DLTensor& to);

// "float32[2, 3]".
FERRULE_API std::string DescribeTensor(DataType dtype, ShapeView shape);
inline std::string DescribeTensor(const DLTensor& tensor) {
  return DescribeTensor(tensor.dtype, ShapeOf(tensor));
}

}  // namespace ferrule

#endif  // FERRULE_DEVICE_TENSOR_LAYOUT_H_
