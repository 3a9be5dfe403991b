#ifndef FERRULE_MEMORY_HEURISTICS_H_
#define FERRULE_MEMORY_HEURISTICS_H_

#include <optional>

#include "memory/packing.h"

namespace ferrule {

// Fills the lowest gap in the skyline, left to right, until nothing is left. O(n log n) whatever
// the lifetimes, and at its best when many buffers are live at once.
Offsets PackBySkyline(const Packing& packing);

// First fit, largest first; then again with the items that ended above `goal` moved forward, for
// as long as `effort` allows. Nothing if even one pass would cost more than that.
std::optional<Offsets> PackByFirstFit(const Packing& packing, int64_t goal, int64_t effort);

}  // namespace ferrule

#endif  // FERRULE_MEMORY_HEURISTICS_H_
