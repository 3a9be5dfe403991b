// Conversions between double and the floating-point formats narrower than float.
#ifndef FERRULE_CORE_SMALL_FLOAT_H_
#define FERRULE_CORE_SMALL_FLOAT_H_

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

namespace ferrule {

struct SmallFloat {
  enum Specials : uint8_t {
    kIeee,          // The top exponent holds the infinities and NaNs.
    kFinite,        // No infinity; all ones is NaN.
    kUnsignedZero,  // No infinity; the pattern of -0 is NaN.
  };

  int exponent_bits;
  int mantissa_bits;
  int bias;
  Specials specials;

  constexpr uint32_t sign_bit() const { return 1U << (exponent_bits + mantissa_bits); }
  constexpr uint32_t infinity() const { return sign_bit() - (1U << mantissa_bits); }
  constexpr uint32_t largest() const {
    if (specials == kIeee) return infinity() - 1;
    return sign_bit() - (specials == kFinite ? 2 : 1);
  }
  constexpr uint32_t nan(uint32_t sign) const {
    if (specials == kUnsignedZero) return sign_bit();
    return sign | (specials == kIeee ? infinity() | 1U << (mantissa_bits - 1) : sign_bit() - 1);
  }

  constexpr double Decode(uint32_t bits) const {
    const uint32_t magnitude = bits & (sign_bit() - 1);
    const int exponent = static_cast<int>(magnitude >> mantissa_bits);
    double value = 0;
    if (magnitude > largest() || (specials == kUnsignedZero && bits == sign_bit())) {
      value = specials == kIeee && magnitude == infinity()
                  ? std::numeric_limits<double>::infinity()
                  : std::numeric_limits<double>::quiet_NaN();
    } else {
      const uint32_t implicit_one = 1U << mantissa_bits;
      const uint32_t significand =
          (magnitude & (implicit_one - 1)) | (exponent > 0 ? implicit_one : 0);
      const int power = std::max(exponent, 1) - bias - mantissa_bits;
      value = significand * std::bit_cast<double>(static_cast<uint64_t>(power + 1023) << 52);
    }
    return (bits & sign_bit()) != 0 ? -value : value;
  }

  // Rounds to nearest, ties to even. Too large a value gives infinity, or NaN if there is none.
  constexpr uint32_t Encode(double value) const {
    const auto bits = std::bit_cast<uint64_t>(value);
    const uint32_t sign = (bits >> 63) != 0 ? sign_bit() : 0;
    if (value != value) return nan(sign);  // NOLINT(misc-redundant-expression)
    const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023 + bias;
    const uint64_t significand = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
    const int dropped = std::min(63, 52 - mantissa_bits + std::max(0, 1 - exponent));
    const uint64_t rounding = (uint64_t{1} << (dropped - 1)) - 1 + (significand >> dropped & 1);
    // The implicit one, and any carry out of the mantissa, add to the exponent.
    const uint64_t magnitude = (static_cast<uint64_t>(std::max(0, exponent - 1)) << mantissa_bits) +
                               ((significand + rounding) >> dropped);
    if (magnitude > largest()) return specials == kIeee ? sign | infinity() : nan(sign);
    if (magnitude == 0 && specials == kUnsignedZero) return 0;
    return sign | static_cast<uint32_t>(magnitude);
  }
};

inline constexpr SmallFloat kFloat16 = {5, 10, 15, SmallFloat::kIeee};

}  // namespace ferrule

#endif  // FERRULE_CORE_SMALL_FLOAT_H_
