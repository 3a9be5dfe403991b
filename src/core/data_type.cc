#include "ferrule/core/data_type.h"

#include <array>

#include "core/parse_number.h"

namespace ferrule {
namespace {

struct Family {
  std::string_view name;
  uint8_t code;
  uint8_t default_bits;
  bool has_width;
};

// A name comes before any that is a prefix of it, and today's spelling before the classic one.
constexpr std::array<Family, 14> kFamilies = {{
    {"bool", DataType::kBool, 8, false},
    {"float8_e4m3fnuz", DataType::kFloat8E4M3FNUZ, 8, false},
    {"float8_e4m3fn", DataType::kFloat8E4M3FN, 8, false},
    {"float8_e5m2fnuz", DataType::kFloat8E5M2FNUZ, 8, false},
    {"float8_e5m2", DataType::kFloat8E5M2, 8, false},
    {"float8_e8m0fnu", DataType::kFloat8E8M0FNU, 8, false},
    {"e4m3_float8", DataType::kFloat8E4M3FN, 8, false},
    {"e5m2_float8", DataType::kFloat8E5M2, 8, false},
    {"int", DataType::kInt, 32, true},
    {"uint", DataType::kUInt, 32, true},
    {"float", DataType::kFloat, 32, true},
    {"bfloat", DataType::kBFloat, 16, true},
    {"complex", DataType::kComplex, 64, true},
    {"handle", DataType::kHandle, 64, true},
}};

}  // namespace

DataType DataType::Parse(std::string_view name) {
  for (const Family& family : kFamilies) {
    if (!name.starts_with(family.name)) continue;
    const std::string_view rest = name.substr(family.name.size());
    const std::string_view width = rest.substr(0, rest.find('x'));
    if (!family.has_width && !width.empty()) break;
    const uint8_t bits =
        width.empty() ? family.default_bits : ParseNumber<uint8_t>(width).value_or(0);
    const uint16_t lanes =
        width == rest ? 1 : ParseNumber<uint16_t>(rest.substr(width.size() + 1)).value_or(0);
    if (bits == 0 || lanes == 0) break;
    return {family.code, bits, lanes};
  }
  Throw(kValueError, Quote(name), " is not a data type; examples are float32, int8 and bool");
}

std::string DataType::name() const {
  const std::string suffix = lanes == 1 ? "" : StrCat("x", lanes);
  for (const Family& family : kFamilies) {
    if (family.code != code) continue;
    if (family.has_width) return StrCat(family.name, bits, suffix);
    if (bits == family.default_bits) return StrCat(family.name, suffix);
  }
  return StrCat("custom[", code, "]", bits, suffix);
}

}  // namespace ferrule
