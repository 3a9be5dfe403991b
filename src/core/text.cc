#include "ferrule/core/text.h"

namespace ferrule {

void TextPiece::AppendTo(std::string& out) const {
  if (kind_ == kText) {
    out += text_;
  } else {
    out +=
        kind_ == kSigned ? std::to_string(static_cast<int64_t>(number_)) : std::to_string(number_);
  }
}

std::string Concat(std::initializer_list<TextPiece> pieces) {
  std::string text;
  for (const TextPiece& piece : pieces) piece.AppendTo(text);
  return text;
}

std::string Escape(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f) {
      escaped += {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string Quote(std::string_view text) {
  constexpr size_t kLongest = 300;
  return StrCat("'", Escape(text.substr(0, kLongest)), text.size() > kLongest ? "...'" : "'");
}

std::string CountOf(uint64_t count, std::string_view noun) {
  return StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace ferrule
