#ifndef FERRULE_CORE_STRINGS_H_
#define FERRULE_CORE_STRINGS_H_

#include <algorithm>
#include <string_view>
#include <vector>

namespace ferrule {

inline constexpr std::string_view kWhitespace = " \t\n\r\v\f";

inline std::string_view Trim(std::string_view text) {
  const size_t first = text.find_first_not_of(kWhitespace);
  return first == std::string_view::npos
             ? ""
             : text.substr(first, text.find_last_not_of(kWhitespace) + 1 - first);
}

// Trims, and removes one pair of double quotes around the rest.
inline std::string_view Unquote(std::string_view text) {
  text = Trim(text);
  return text.size() >= 2 && text.front() == '"' && text.back() == '"'
             ? Trim(text.substr(1, text.size() - 2))
             : text;
}

inline bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [&](char x, char y) { return lower(x) == lower(y); });
}

inline bool HasSuffix(std::string_view path, std::string_view suffix) {
  return path.size() >= suffix.size() &&
         EqualsIgnoringCase(path.substr(path.size() - suffix.size()), suffix);
}

inline std::string_view WithoutByteOrderMark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

// The lines of a text file, whichever way they end.
inline std::vector<std::string_view> SplitLines(std::string_view text) {
  std::vector<std::string_view> lines;
  text = WithoutByteOrderMark(text);
  size_t feed = text.find('\n');
  size_t carriage = text.find('\r');
  for (size_t at = 0; at < text.size();) {
    if (feed < at) feed = text.find('\n', at);
    if (carriage < at) carriage = text.find('\r', at);
    const size_t end = std::min({feed, carriage, text.size()});
    lines.push_back(text.substr(at, end - at));
    at = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
  }
  return lines;
}

}  // namespace ferrule

#endif  // FERRULE_CORE_STRINGS_H_
