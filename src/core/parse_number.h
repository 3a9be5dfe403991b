#ifndef FERRULE_CORE_PARSE_NUMBER_H_
#define FERRULE_CORE_PARSE_NUMBER_H_

#include <charconv>
#include <optional>
#include <string_view>

namespace ferrule {

// The whole of `text` as a number, or nothing if any of it is left over or it does not fit.
template <typename T, typename... Format>
std::optional<T> ParseNumber(std::string_view text, Format... format) {
  T value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, format...);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

}  // namespace ferrule

#endif  // FERRULE_CORE_PARSE_NUMBER_H_
