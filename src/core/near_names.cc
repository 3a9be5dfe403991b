#include "core/near_names.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

namespace ferrule {
namespace {

constexpr size_t kMostSuggestions = 3;
constexpr size_t kMostEdits = 3;
constexpr size_t kLongestCompared = 256;

// The edit distance, ignoring case, or anything above `limit` once it is sure to exceed that.
size_t EditDistance(std::string_view a, std::string_view b, size_t limit) {
  if (a.size() > b.size() + limit || b.size() > a.size() + limit) return limit + 1;
  const auto fold = [](unsigned char c) { return std::tolower(c); };
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (fold(c) == fold(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
    if (*std::min_element(row.begin(), row.end()) > limit) return limit + 1;
  }
  return row.back();
}

}  // namespace

std::string SuggestNames(std::string_view name, const Array<String>& candidates) {
  if (name.empty() || name.size() > kLongestCompared) return "";
  const size_t limit = std::min(kMostEdits, (name.size() + 2) / 3);
  std::vector<std::pair<size_t, String>> near;
  for (const String& candidate : candidates) {
    const size_t distance = EditDistance(name, candidate, limit);
    // A name whose namespace was left off counts as the furthest of the near ones.
    if (distance <= limit || candidate.view().ends_with(name))
      near.emplace_back(distance, candidate);
  }
  if (near.empty()) return "";
  std::sort(near.begin(), near.end());
  near.resize(std::min(near.size(), kMostSuggestions));
  return StrCat("; did you mean ", Join(near, [](const auto& item) { return Quote(item.second); }),
                "?");
}

}  // namespace ferrule
