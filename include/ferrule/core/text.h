// Building messages from strings and integers, without the weight of iostreams.
#ifndef FERRULE_CORE_TEXT_H_
#define FERRULE_CORE_TEXT_H_

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "ferrule/core/export.h"

namespace ferrule {

// One argument of StrCat: borrowed text or an integer.
class TextPiece {
 public:
  template <typename T>
    requires std::is_convertible_v<const T&, std::string_view>
  TextPiece(const T& text) : text_(text) {}

  template <typename T>
    requires(std::is_integral_v<T> && !std::is_same_v<T, char>)
  TextPiece(T number)
      : number_(static_cast<uint64_t>(number)), kind_(std::is_signed_v<T> ? kSigned : kUnsigned) {}

  void AppendTo(std::string& out) const;

 private:
  std::string_view text_;
  uint64_t number_ = 0;
  enum { kText, kSigned, kUnsigned } kind_ = kText;
};

FERRULE_API std::string Concat(std::initializer_list<TextPiece> pieces);

template <typename... Pieces>
std::string StrCat(const Pieces&... pieces) {
  return Concat({pieces...});
}

// `text` with its control bytes written as \xNN, so that it is safe to show on a terminal.
FERRULE_API std::string Escape(std::string_view text);

// Escaped, in single quotes, and cut short if it is very long.
FERRULE_API std::string Quote(std::string_view text);

// "1 input", "2 inputs".
FERRULE_API std::string CountOf(uint64_t count, std::string_view noun);

// format(item) for each item, separated by commas.
template <typename Range, typename Format>
std::string Join(const Range& items, const Format& format) {
  std::string text;
  const char* separator = "";
  for (const auto& item : items) {
    text += StrCat(separator, format(item));
    separator = ", ";
  }
  return text;
}

}  // namespace ferrule

#endif  // FERRULE_CORE_TEXT_H_
