// Static memory planning: offsets for buffers, such that two that are live together never share
// a byte.
#ifndef FERRULE_MEMORY_PLANNER_H_
#define FERRULE_MEMORY_PLANNER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ferrule/core/export.h"

namespace ferrule {

// Sizes and alignments may add up to this much.
inline constexpr uint64_t kMaxPlannedBytes = uint64_t{1} << 60;

struct LiveBuffer {
  // Live over [lower, upper), in any unit of time.
  int64_t lower = 0;
  int64_t upper = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;
  // Optional, from another planner: buffers of one group took turns in one block. If that holds
  // up, the plan is no higher than those blocks side by side.
  int64_t group = -1;
};

struct PlanOptions {
  // Search exactly for a plan no higher than this, and stop at the first.
  std::optional<uint64_t> capacity;
  // Seconds to search for. Without a capacity, the search is for the lowest plan; with one, the
  // default is 60. With neither there is no clock, and the result is the same on every run.
  std::optional<double> time_budget;
};

struct Plan {
  enum class Outcome : uint8_t {
    kPlanned,     // Within the capacity, if there is one.
    kImpossible,  // No plan fits the capacity.
    kUndecided,   // The search gave up before it could tell.
  };

  // Always a valid plan: the lowest found.
  std::vector<uint64_t> offsets;
  uint64_t height = 0;
  uint64_t peak_live_bytes = 0;  // No plan is lower than this.
  Outcome outcome = Outcome::kPlanned;
};

FERRULE_API Plan PlanMemory(std::span<const LiveBuffer> buffers, const PlanOptions& options = {});

}  // namespace ferrule

#endif  // FERRULE_MEMORY_PLANNER_H_
