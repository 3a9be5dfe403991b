// One tensor element, as text and as a number.
#ifndef FERRULE_TOOLING_ELEMENT_H_
#define FERRULE_TOOLING_ELEMENT_H_

#include <optional>
#include <string>
#include <string_view>

#include "core/small_float.h"
#include "ferrule/core/data_type.h"

namespace ferrule {

// The spelling of an element type, such as "f32"; `signless` is set for those like "i8".
std::optional<DataType> ParseElementType(std::string_view text, bool* signless);
std::string FormatElementType(DataType dtype);

// Reads, writes and makes elements of one type. Types with no numeric form use hex bytes.
class ElementCodec {
 public:
  explicit ElementCodec(DataType dtype, bool signless = false);

  size_t bytes() const { return dtype_.bytes(); }
  bool is_float() const { return kind_ >= Kind::kFloat; }
  bool is_numeric() const { return kind_ != Kind::kHex; }

  static constexpr char kOutOfRange[] = "is out of range";
  // The whole token must parse. Returns null, or else what is wrong with it.
  const char* Parse(std::string_view token, char* element) const;

  static constexpr size_t kLongestNumber = 32;
  size_t longest_text() const { return is_numeric() ? kLongestNumber : 2 * bytes(); }
  // Returns the end of what it wrote.
  char* Format(const char* element, char* text) const;
  std::string Format(const char* element) const;

  // For numeric types. A long double holds every one of them exactly.
  long double ToNumber(const char* element) const;
  // For floats; false if the type cannot hold anything like `value`.
  bool FromDouble(double value, char* element) const;

 private:
  enum class Kind : uint8_t {
    kHex,
    kBool,
    kSigned,
    kUnsigned,
    kFloat,
    kDouble,
    kSmallFloat,
    kExponent
  };

  const char* ParseInteger(std::string_view token, char* element) const;
  const char* ParseHex(std::string_view token, char* element) const;
  uint64_t Unsigned(const char* element) const;
  int64_t Signed(const char* element) const;

  DataType dtype_;
  bool signless_;
  const SmallFloat* small_ = nullptr;
  Kind kind_ = Kind::kHex;
};

}  // namespace ferrule

#endif  // FERRULE_TOOLING_ELEMENT_H_
