#ifndef FERRULE_MEMORY_EXACT_SEARCH_H_
#define FERRULE_MEMORY_EXACT_SEARCH_H_

#include <chrono>
#include <cstdint>

#include "memory/packing.h"

namespace ferrule {

// The search recurses once for each item, so it leaves larger packings undecided.
inline constexpr size_t kMaxSearchedItems = 10000;

struct SearchLimit {
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  int64_t effort = INT64_MAX;  // In items looked at.
};

// Looks for a plan within `capacity`, and writes it to `offsets` if it finds one. Given the time,
// it finds one or proves that there is none.
Plan::Outcome SearchExactly(const Packing& packing, int64_t capacity, const SearchLimit& limit,
                            Offsets* offsets);

}  // namespace ferrule

#endif  // FERRULE_MEMORY_EXACT_SEARCH_H_
