#include "device/quantization.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "ferrule/device/tensor_layout.h"

namespace ferrule {
namespace {

// Calls `visit(T())` for the C++ type of `dtype`; false if it is not one that can be quantised.
template <typename Visit>
bool WithStoredType(DataType dtype, Visit visit) {
  const auto attempt = [&](auto zero, DataType wanted) {
    return dtype == wanted && (visit(zero), true);
  };
  return attempt(int8_t(), DataType::Int(8)) || attempt(uint8_t(), DataType::UInt(8)) ||
         attempt(int16_t(), DataType::Int(16)) || attempt(int32_t(), DataType::Int(32));
}

template <typename From, typename To, typename Convert>
void Transform(const DLTensor& from, const DLTensor& to, Convert convert) {
  const size_t count = ByteSize(from) / sizeof(From);
  for (size_t i = 0; i < count; ++i) {
    From value;
    __builtin_memcpy(&value, DataOf(from) + i * sizeof(From), sizeof(From));
    const To converted = convert(value);
    __builtin_memcpy(DataOf(to) + i * sizeof(To), &converted, sizeof(To));
  }
}

template <typename T, typename Wide>
T Saturate(Wide value) {
  return static_cast<T>(
      std::clamp<Wide>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

}  // namespace

bool Quantization::Converts(DataType stored) const {
  return scale > 0 && WithStoredType(stored, [](auto) {});
}

void Quantization::Check(DataType stored) const {
  if (!(scale >= 0) || std::isinf(scale)) Throw(kValueError, "its scale is negative or not finite");
  WithStoredType(stored, [&]<typename T>(T) {
    if (Saturate<T>(zero_point) != zero_point)
      Throw(kValueError, "its zero point, ", zero_point, ", is out of range for ", stored.name());
  });
}

void Quantization::Quantize(const DLTensor& floats, const DLTensor& stored) const {
  WithStoredType(stored.dtype, [&]<typename T>(T) {
    Transform<float, T>(
        floats, stored,
        [step = static_cast<float>(scale), zero = static_cast<double>(zero_point)](float value) {
          const float steps = std::round(value / step);
          return Saturate<T>(std::isnan(steps) ? zero : steps + zero);
        });
  });
}

void Quantization::Dequantize(const DLTensor& stored, const DLTensor& floats) const {
  WithStoredType(stored.dtype, [&]<typename T>(T) {
    Transform<T, float>(stored, floats, [&](T value) {
      return static_cast<float>(scale * (value - static_cast<double>(zero_point)));
    });
  });
}

void Quantization::Requantize(const DLTensor& stored, const Quantization& target,
                              const DLTensor& converted) const {
  // The ratio as a 31-bit fraction times a power of two; each of the two steps rounds.
  int exponent = 0;
  const int64_t fraction =
      std::llround(std::frexp(std::min(scale / target.scale, 0x1p40), &exponent) * 0x1p31);
  const int left = std::max(exponent, 0);
  const int right = std::min(std::max(-exponent, 0), 62);
  WithStoredType(stored.dtype, [&]<typename From>(From) {
    WithStoredType(converted.dtype, [&]<typename To>(To) {
      Transform<From, To>(stored, converted, [&](From value) {
        const __int128_t high =
            ((static_cast<__int128_t>(value - zero_point) << left) * fraction + (1 << 30)) >> 31;
        const __int128_t half = right > 0 ? (int64_t{1} << (right - 1)) - (high < 0 ? 1 : 0) : 0;
        return Saturate<To, __int128_t>(((high + half) >> right) + target.zero_point);
      });
    });
  });
}

}  // namespace ferrule
