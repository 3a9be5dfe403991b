// The planner's own form of a problem, shared by its heuristics and its search.
#ifndef FERRULE_MEMORY_PACKING_H_
#define FERRULE_MEMORY_PACKING_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/align.h"
#include "ferrule/memory/planner.h"

namespace ferrule {

// A buffer that is live in the sections [first, last).
struct Item {
  int32_t first;
  int32_t last;
  int64_t size;
  int64_t alignment;
  uint32_t buffer;  // Its index in the caller's list.
};

using Offsets = std::vector<int64_t>;  // One for each item.

// Buffers that interact. Time is cut into sections, one for each largest set that is live at once.
struct Packing {
  std::vector<Item> items;          // By first section, and then the longest first.
  std::vector<int64_t> live_bytes;  // In each section.
  int64_t unit = 0;                 // Every offset is a multiple of this.
  int64_t peak = 0;
  int64_t bound = 0;  // No plan is lower; at least the peak, and more where alignment forces gaps.

  int32_t sections() const { return static_cast<int32_t>(live_bytes.size()); }
  int64_t HeightOf(const Offsets& offsets) const;
};

// The parts of a problem that share no moment. Buffers that are empty or never live are left out.
std::vector<Packing> SplitIntoPackings(std::span<const LiveBuffer> buffers);

}  // namespace ferrule

#endif  // FERRULE_MEMORY_PACKING_H_
