#ifndef FERRULE_MEMORY_UNIQUE_NAMES_H_
#define FERRULE_MEMORY_UNIQUE_NAMES_H_

#include <string>
#include <string_view>
#include <unordered_map>

#include "ferrule/core/text.h"

namespace ferrule {

// Symbols need names of their own, but compilers repeat theirs.
class UniqueNames {
 public:
  // `wanted`, or that with "#1", "#2" and so on.
  std::string Take(std::string_view wanted) {
    const auto [entry, is_new] = repeats_.try_emplace(std::string(wanted), 0);
    if (is_new && !wanted.empty()) return entry->first;
    for (int& repeats = entry->second;;) {
      std::string name = StrCat(wanted, "#", ++repeats);
      if (repeats_.try_emplace(name, 0).second) return name;
    }
  }

 private:
  std::unordered_map<std::string, int> repeats_;
};

}  // namespace ferrule

#endif  // FERRULE_MEMORY_UNIQUE_NAMES_H_
