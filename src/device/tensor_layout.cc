#include "ferrule/device/tensor_layout.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "ferrule/device/ndarray.h"

namespace ferrule {
namespace {

// The addresses [first, second) that a tensor can touch.
std::pair<uintptr_t, uintptr_t> AddressRange(const DLTensor& tensor) {
  auto low = reinterpret_cast<uintptr_t>(DataOf(tensor));
  const size_t bytes = ByteSize(tensor);
  if (tensor.strides == nullptr || bytes == 0) return {low, low + bytes};
  const size_t width = DataType(tensor.dtype).bytes();
  uintptr_t high = low + width;
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    const int64_t reach = (tensor.shape[axis] - 1) * tensor.strides[axis];
    (reach < 0 ? low : high) += static_cast<uintptr_t>(reach) * width;
  }
  return {low, high};
}

// One axis of a strided copy, with its steps in bytes.
struct Axis {
  int64_t extent;
  int64_t from_step;
  int64_t to_step;
};

// kWidth is the width if that is known at compile time, and otherwise 0.
template <size_t kWidth>
void CopyAxes(const Axis* axis, const Axis* end, const char* from, char* to, size_t width) {
  if (axis + 1 == end) {
    for (int64_t i = 0; i < axis->extent; ++i) {
      std::memcpy(to + i * axis->to_step, from + i * axis->from_step, kWidth != 0 ? kWidth : width);
    }
    return;
  }
  for (int64_t i = 0; i < axis->extent; ++i) {
    CopyAxes<kWidth>(axis + 1, end, from + i * axis->from_step, to + i * axis->to_step, width);
  }
}

void CopyStrided(const DLTensor& from, const DLTensor& to) {
  const auto element = static_cast<int64_t>(DataType(from.dtype).bytes());
  std::array<Axis, kMaxRank> axes;
  Axis* const end = axes.data() + axes.size();
  Axis* first = end;
  int64_t compact_step = element;
  int64_t run = element;  // Bytes that are consecutive on both sides.
  for (int i = from.ndim - 1; i >= 0; compact_step *= from.shape[i--]) {
    if (from.shape[i] == 1) continue;
    const auto step = [&](const DLTensor& tensor) {
      return tensor.strides != nullptr ? tensor.strides[i] * element : compact_step;
    };
    if (first == end && step(from) == run && step(to) == run) {
      run *= from.shape[i];
    } else {
      *--first = {from.shape[i], step(from), step(to)};
    }
  }
  const auto copy = run == 1   ? CopyAxes<1>
                    : run == 2 ? CopyAxes<2>
                    : run == 4 ? CopyAxes<4>
                    : run == 8 ? CopyAxes<8>
                               : CopyAxes<0>;
  copy(first, end, DataOf(from), DataOf(to), run);
}

}  // namespace

size_t ByteSize(ShapeView shape, DataType dtype) {
  if (shape.size() > kMaxRank) {
    Throw(kValueError, "a tensor of rank ", static_cast<int64_t>(shape.size()),
          " is past the limit of ", kMaxRank);
  }
  // Empty axes count as 1 here, so that the strides of an empty tensor cannot overflow either.
  size_t bytes = dtype.bytes();
  if (bytes == 0) Throw(kValueError, "the data type ", dtype.name(), " has no size");
  bool empty = false;
  for (const int64_t extent : shape) {
    if (extent < 0) Throw(kValueError, "the shape ", ToString(shape), " has a negative extent");
    empty |= extent == 0;
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes) ||
        bytes > kMaxTensorBytes) {
      Throw(kValueError, DescribeTensor(dtype, shape), " is past the limit of ", kMaxTensorBytes,
            " bytes");
    }
  }
  return empty ? 0 : bytes;
}

bool IsCompact(const DLTensor& tensor) {
  if (tensor.strides == nullptr) return true;
  bool compact = true;
  uint64_t expected = 1;
  for (int axis = tensor.ndim - 1; axis >= 0; --axis) {
    compact &= tensor.shape[axis] == 1 || static_cast<uint64_t>(tensor.strides[axis]) == expected;
    expected *= static_cast<uint64_t>(tensor.shape[axis]);
  }
  return compact || expected == 0;
}

bool Overlaps(const DLTensor& a, const DLTensor& b) {
  const auto [a_low, a_high] = AddressRange(a);
  const auto [b_low, b_high] = AddressRange(b);
  return std::max(a_low, b_low) < std::min(a_high, b_high);
}

void CopyTensor(const DLTensor& from, const DLTensor& to) {
  const size_t bytes = ByteSize(from);
  if (DataType(from.dtype) != to.dtype || ShapeOf(from) != ShapeOf(to)) {
    Throw(kValueError, "cannot copy ", DescribeTensor(from), " into ", DescribeTensor(to));
  }
  if (bytes == 0) return;
  if (from.data == nullptr || to.data == nullptr)
    Throw(kValueError, "cannot copy a tensor whose data is null");
  const Device device = from.device.device_type != kDLCPU ? from.device : to.device;
  DeviceAPI& api = DeviceAPI::Get(device);
  if (IsCompact(from) && IsCompact(to)) return api.Copy(from, to, bytes);
  if (device.device_type != kDLCPU)
    Throw(kValueError, "only CPU tensors can be copied with strides");
  if (!Overlaps(from, to)) return CopyStrided(from, to);
  CopyTensor(NDArray::CopyOf(from), to);
}

std::string DescribeTensor(DataType dtype, ShapeView shape) {
  return dtype.name() + ToString(shape);
}

}  // namespace ferrule
