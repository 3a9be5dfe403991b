#include "tooling/element.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "core/align.h"
#include "core/parse_number.h"
#include "core/small_float.h"
#include "core/strings.h"

namespace ferrule {
namespace {

struct NamedFloat {
  std::string_view name;
  DataType dtype;
  SmallFloat format;
};

constexpr std::array<NamedFloat, 7> kSmallFloats = {{
    {"f16", DataType::Float(16), kFloat16},
    {"bf16", DataType::BFloat(16), {8, 7, 127, SmallFloat::kIeee}},
    {"f8E4M3FN", {DataType::kFloat8E4M3FN, 8}, {4, 3, 7, SmallFloat::kFinite}},
    {"f8E4M3FNUZ", {DataType::kFloat8E4M3FNUZ, 8}, {4, 3, 8, SmallFloat::kUnsignedZero}},
    {"f8E5M2", {DataType::kFloat8E5M2, 8}, {5, 2, 15, SmallFloat::kIeee}},
    {"f8E5M2FNUZ", {DataType::kFloat8E5M2FNUZ, 8}, {5, 2, 16, SmallFloat::kUnsignedZero}},
    {"f8E8M0FNU", {DataType::kFloat8E8M0FNU, 8}, {}},  // A bare exponent.
}};

constexpr std::array<std::pair<std::string_view, uint8_t>, 7> kPrefixes = {{
    {"i", DataType::kInt},
    {"si", DataType::kInt},
    {"ui", DataType::kUInt},
    {"f", DataType::kFloat},
    {"bf", DataType::kBFloat},
    {"cf", DataType::kComplex},
    {"*", DataType::kHandle},
}};

constexpr const char* kNotANumber = "is not a number";

// Rounds to nearest, so what is too large becomes an infinity and what is too small a zero.
template <typename T>
std::optional<T> ParseFloat(std::string_view token) {
  if (const auto value = ParseNumber<T>(token)) return value;
  // The rare forms: a plus sign, hex, and values out of range.
  static const locale_t plain_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string text(token);
  char* end = nullptr;
  const auto value =
      static_cast<T>(sizeof(T) == sizeof(float) ? strtof_l(text.c_str(), &end, plain_locale)
                                                : strtod_l(text.c_str(), &end, plain_locale));
  if (text.empty() || end != text.c_str() + text.size()) return std::nullopt;
  return value;
}

template <typename T>
const char* StoreFloat(std::string_view token, char* element) {
  const std::optional<T> value = ParseFloat<T>(token);
  if (!value) return kNotANumber;
  std::memcpy(element, &*value, sizeof(T));
  return nullptr;
}

// Like printf's %G; with no precision, the fewest digits that read back exactly.
template <typename T, typename... Precision>
char* FormatFloat(T value, char* text, Precision... precision) {
  char* end = std::to_chars(text, text + ElementCodec::kLongestNumber, value,
                            std::chars_format::general, precision...)
                  .ptr;
  for (char* c = end - std::min<ptrdiff_t>(end - text, 5); c != end; ++c)
    *c -= *c >= 'a' ? 'a' - 'A' : 0;
  return end;
}

}  // namespace

std::optional<DataType> ParseElementType(std::string_view text, bool* signless) {
  *signless = false;
  for (const NamedFloat& type : kSmallFloats) {
    if (EqualsIgnoringCase(text, type.name)) return type.dtype;
  }
  for (const auto& [prefix, code] : kPrefixes) {
    if (!EqualsIgnoringCase(text.substr(0, prefix.size()), prefix)) continue;
    const uint16_t bits = ParseNumber<uint16_t>(text.substr(prefix.size())).value_or(0);
    if (bits > UINT8_MAX && bits % 8 == 0 && code == DataType::kHandle)
      return DataType(code, 8, bits / 8);
    if (bits == 0 || bits > UINT8_MAX) continue;
    *signless = prefix == "i";
    return *signless && bits == 1 ? DataType::Bool() : DataType(code, static_cast<uint8_t>(bits));
  }
  return std::nullopt;
}

std::string FormatElementType(DataType dtype) {
  if (dtype == DataType::Bool()) return "i1";
  if (dtype == DataType::Int(1)) return "si1";
  for (const NamedFloat& type : kSmallFloats) {
    if (dtype == type.dtype) return std::string(type.name);
  }
  for (const auto& [prefix, code] : kPrefixes) {
    if (dtype.code == code && dtype.lanes == 1) return StrCat(prefix, dtype.bits);
  }
  return StrCat("*", 8 * dtype.bytes());
}

ElementCodec::ElementCodec(DataType dtype, bool signless) : dtype_(dtype), signless_(signless) {
  const bool whole_word =
      dtype.lanes == 1 && dtype.bits >= 8 && dtype.bits <= 64 && std::has_single_bit(dtype.bits);
  if (dtype == DataType::Bool()) kind_ = Kind::kBool;
  if (whole_word && dtype.code == DataType::kInt) kind_ = Kind::kSigned;
  if (whole_word && dtype.code == DataType::kUInt) kind_ = Kind::kUnsigned;
  if (dtype == DataType::Float(32)) kind_ = Kind::kFloat;
  if (dtype == DataType::Float(64)) kind_ = Kind::kDouble;
  for (const NamedFloat& type : kSmallFloats) {
    if (dtype != type.dtype) continue;
    small_ = &type.format;
    kind_ = dtype.code == DataType::kFloat8E8M0FNU ? Kind::kExponent : Kind::kSmallFloat;
  }
}

const char* ElementCodec::Parse(std::string_view token, char* element) const {
  switch (kind_) {
    case Kind::kFloat:
      return StoreFloat<float>(token, element);
    case Kind::kDouble:
      return StoreFloat<double>(token, element);
    case Kind::kHex:
      return ParseHex(token, element);
    case Kind::kSigned:
    case Kind::kUnsigned:
      return ParseInteger(token, element);
    case Kind::kBool: {
      const bool is_true = token == "1" || token == "01" || EqualsIgnoringCase(token, "true");
      *element = is_true ? 1 : 0;
      const bool is_false = token == "0" || token == "00" || EqualsIgnoringCase(token, "false");
      return is_true || is_false ? nullptr : "is not 0, 1, true or false";
    }
    default: {
      const std::optional<double> value = ParseFloat<double>(token);
      if (!value) return kNotANumber;
      return FromDouble(*value, element) ? nullptr : kOutOfRange;
    }
  }
}

const char* ElementCodec::ParseInteger(std::string_view token, char* element) const {
  const bool negative = token.starts_with('-');
  if (negative || token.starts_with('+')) token.remove_prefix(1);
  const bool hex = token.starts_with("0x") || token.starts_with("0X");
  if (hex) token.remove_prefix(2);
  uint64_t magnitude = 0;
  const char* end = token.data() + token.size();
  const auto result = std::from_chars(token.data(), end, magnitude, hex ? 16 : 10);
  if (token.empty() || result.ptr != end) return "is not an integer";

  const uint64_t half = uint64_t{1} << (dtype_.bits - 1);
  const bool is_signed = kind_ == Kind::kSigned;
  const uint64_t most_negative = is_signed ? half : 0;
  const uint64_t most_positive = is_signed && !signless_ ? half - 1 : 2 * half - 1;
  if (result.ec != std::errc() || magnitude > (negative ? most_negative : most_positive))
    return kOutOfRange;
  const uint64_t bits = negative ? 0 - magnitude : magnitude;
  std::memcpy(element, &bits, bytes());
  return nullptr;
}

const char* ElementCodec::ParseHex(std::string_view token, char* element) const {
  constexpr const char* kNotHex = "is not two hex digits for each byte";
  if (token.size() != 2 * bytes()) return kNotHex;
  for (size_t i = 0; i < bytes(); ++i) {
    const auto byte = ParseNumber<uint8_t>(token.substr(2 * i, 2), 16);
    if (!byte) return kNotHex;
    element[i] = static_cast<char>(*byte);
  }
  return nullptr;
}

char* ElementCodec::Format(const char* element, char* text) const {
  switch (kind_) {
    case Kind::kFloat:
      return FormatFloat(LoadUnaligned<float>(element), text);
    case Kind::kDouble:
      return FormatFloat(LoadUnaligned<double>(element), text);
    case Kind::kSigned:
      return std::to_chars(text, text + kLongestNumber, Signed(element)).ptr;
    case Kind::kUnsigned:
      return std::to_chars(text, text + kLongestNumber, Unsigned(element)).ptr;
    case Kind::kBool:
      return std::copy_n(*element != 0 ? "01" : "00", 2, text);
    case Kind::kHex:
      for (const unsigned char byte : std::string_view(element, bytes())) {
        for (const int digit : {byte >> 4, byte & 15}) *text++ = "0123456789ABCDEF"[digit];
      }
      return text;
    default:  // Six digits are more than any of the narrow floats needs.
      return FormatFloat(static_cast<double>(ToNumber(element)), text, 6);
  }
}

std::string ElementCodec::Format(const char* element) const {
  std::string text(longest_text(), '\0');
  text.resize(Format(element, text.data()) - text.data());
  return text;
}

long double ElementCodec::ToNumber(const char* element) const {
  switch (kind_) {
    case Kind::kFloat:
      return LoadUnaligned<float>(element);
    case Kind::kDouble:
      return LoadUnaligned<double>(element);
    case Kind::kSigned:
      return Signed(element);
    case Kind::kBool:
      return *element != 0 ? 1 : 0;
    case Kind::kSmallFloat:
      return small_->Decode(Unsigned(element));
    case Kind::kExponent: {
      const int exponent = LoadUnaligned<uint8_t>(element);
      return exponent == UINT8_MAX ? NAN : std::ldexp(1.0, exponent - 127);
    }
    default:
      return Unsigned(element);
  }
}

bool ElementCodec::FromDouble(double value, char* element) const {
  auto bits = std::bit_cast<uint64_t>(value);
  if (kind_ == Kind::kFloat) bits = std::bit_cast<uint32_t>(static_cast<float>(value));
  if (kind_ == Kind::kSmallFloat) bits = small_->Encode(value);
  if (kind_ == Kind::kExponent) {
    // The nearest power of two; the type has no zero and no sign.
    bits = value > 0 && value < 0x1.8p127 ? std::max(std::ilogb(value / 0.75) + 127, 0) : UINT8_MAX;
  }
  std::memcpy(element, &bits, bytes());
  return std::isnan(value) || !std::isnan(ToNumber(element));
}

uint64_t ElementCodec::Unsigned(const char* element) const {
  switch (dtype_.bits) {
    case 8:
      return LoadUnaligned<uint8_t>(element);
    case 16:
      return LoadUnaligned<uint16_t>(element);
    case 32:
      return LoadUnaligned<uint32_t>(element);
    default:
      return LoadUnaligned<uint64_t>(element);
  }
}

int64_t ElementCodec::Signed(const char* element) const {
  const int spare = 64 - dtype_.bits;
  return static_cast<int64_t>(Unsigned(element) << spare) >> spare;
}

}  // namespace ferrule
