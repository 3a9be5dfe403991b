#include "ferrule/memory/planner.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "memory/exact_search.h"
#include "memory/heuristics.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

using Buffers = std::vector<LiveBuffer>;

bool LiveTogether(const LiveBuffer& a, const LiveBuffer& b) {
  return std::max(a.lower, b.lower) < std::min(a.upper, b.upper);
}

// Independent of the planner: every pair is checked. Returns the height.
uint64_t CheckedHeight(const Buffers& buffers, const std::vector<uint64_t>& offsets) {
  uint64_t height = 0;
  for (size_t a = 0; a < buffers.size(); ++a) {
    EXPECT_EQ(offsets[a] % buffers[a].alignment, 0);
    if (LiveTogether(buffers[a], buffers[a]))
      height = std::max(height, offsets[a] + buffers[a].size);
    for (size_t b = 0; b < a; ++b) {
      if (LiveTogether(buffers[a], buffers[b]) &&
          std::max(offsets[a], offsets[b]) <
              std::min(offsets[a] + buffers[a].size, offsets[b] + buffers[b].size)) {
        ADD_FAILURE() << "buffers " << a << " and " << b << " overlap";
      }
    }
  }
  return height;
}

Buffers RandomBuffers(std::mt19937& random, size_t count, int64_t span, uint64_t largest) {
  const bool aligned = random() % 2 == 0;
  Buffers buffers(count);
  for (LiveBuffer& buffer : buffers) {
    const int64_t lower = static_cast<int64_t>(random() % span) - 3;
    buffer = {lower, lower + static_cast<int64_t>(random() % span), random() % (largest + 1),
              aligned ? 1 + random() % 4 : 1, static_cast<int64_t>(random() % count)};
  }
  return buffers;
}

// Some order of stacking gives the lowest plan.
uint64_t LowestByBruteForce(const Buffers& buffers) {
  std::vector<size_t> order(buffers.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<uint64_t> tops(buffers.size());
  uint64_t lowest = UINT64_MAX;
  do {
    for (size_t i = 0; i < order.size(); ++i) {
      const LiveBuffer& buffer = buffers[order[i]];
      uint64_t offset = 0;
      for (size_t j = 0; j < i; ++j)
        offset = LiveTogether(buffer, buffers[order[j]]) ? std::max(offset, tops[j]) : offset;
      const bool counts = buffer.size > 0 && LiveTogether(buffer, buffer);
      tops[i] = counts ? (offset + buffer.alignment - 1) / buffer.alignment * buffer.alignment +
                             buffer.size
                       : 0;
    }
    lowest = std::min(lowest, *std::max_element(tops.begin(), tops.end()));
  } while (std::next_permutation(order.begin(), order.end()));
  return lowest;
}

TEST(Planner, EveryPlanIsValid) {
  std::mt19937 random(4);
  for (int round = 0; round < 60; ++round) {
    const Buffers buffers = RandomBuffers(random, 1 + random() % 60, 2 + round, 1000);
    const Plan plan = PlanMemory(buffers);
    ASSERT_EQ(CheckedHeight(buffers, plan.offsets), plan.height);
    ASSERT_GE(plan.height, plan.peak_live_bytes);
  }
}

// The planner keeps only the lowest, which would hide a fault in a heuristic that seldom wins.
TEST(Planner, EachHeuristicIsValid) {
  std::mt19937 random(5);
  for (int round = 0; round < 100; ++round) {
    const Buffers buffers = RandomBuffers(random, 1 + random() % 150, 2 + round, 1000);
    std::vector<uint64_t> skyline(buffers.size());
    std::vector<uint64_t> first_fit(buffers.size());
    for (const Packing& packing : SplitIntoPackings(buffers)) {
      const Offsets a = PackBySkyline(packing);
      const Offsets b = PackByFirstFit(packing, 0, 100000).value_or(Offsets(a.size()));
      for (size_t i = 0; i < a.size(); ++i) {
        skyline[packing.items[i].buffer] = a[i];
        first_fit[packing.items[i].buffer] = b[i];
      }
    }
    CheckedHeight(buffers, skyline);
    CheckedHeight(buffers, first_fit);
  }
}

TEST(Planner, TheSearchAgreesWithBruteForce) {
  std::mt19937 random(6);
  for (int round = 0; round < 400; ++round) {
    const Buffers buffers = RandomBuffers(random, 3 + random() % 4, 6, 9);
    const auto lowest = static_cast<int64_t>(LowestByBruteForce(buffers));
    bool fits_lower = lowest > 0;
    std::vector<uint64_t> offsets(buffers.size());
    for (const Packing& packing : SplitIntoPackings(buffers)) {
      Offsets found(packing.items.size());
      fits_lower &= SearchExactly(packing, lowest - 1, {}, &found) != Plan::Outcome::kImpossible;
      ASSERT_EQ(SearchExactly(packing, lowest, {}, &found), Plan::Outcome::kPlanned);
      for (size_t i = 0; i < found.size(); ++i) offsets[packing.items[i].buffer] = found[i];
    }
    ASSERT_FALSE(fits_lower);
    ASSERT_EQ(CheckedHeight(buffers, offsets), lowest);
    ASSERT_EQ(PlanMemory(buffers, {.time_budget = 600}).height, lowest);
  }
}

TEST(Planner, PutsACutUpRectangleBackTogether) {
  std::mt19937 random(7);
  for (int round = 0; round < 20; ++round) {
    Buffers buffers = {{0, 1000, 1000}};
    while (buffers.size() < 40) {
      LiveBuffer& whole = buffers[random() % buffers.size()];
      LiveBuffer part = whole;
      if (random() % 2 == 0) {
        part.lower = whole.upper = std::midpoint(whole.lower, whole.upper);
      } else {
        part.size = random() % (whole.size + 1);
        whole.size -= part.size;
      }
      buffers.push_back(part);
    }
    const Plan plan = PlanMemory(buffers, {.capacity = 1000, .time_budget = 600});
    ASSERT_EQ(CheckedHeight(buffers, plan.offsets), 1000);
    ASSERT_EQ(PlanMemory(buffers, {.capacity = 999}).outcome, Plan::Outcome::kImpossible);
  }
}

TEST(Planner, IsWithinTwoPercentOnNetworks) {
  std::mt19937 random(8);
  for (int round = 0; round < 20; ++round) {
    Buffers buffers;
    for (int64_t layer = 0; layer < 200; ++layer) {
      const int64_t reach =
          random() % 4 == 0 ? 4 + static_cast<int64_t>(random() % 4) : 2;  // A skip connection.
      buffers.push_back({layer, layer + reach, (1 + random() % 100) * 1024, 128});
    }
    const Plan plan = PlanMemory(buffers);
    EXPECT_LE(CheckedHeight(buffers, plan.offsets), plan.peak_live_bytes * 102 / 100);
  }
}

TEST(Planner, RefusesNonsense) {
  EXPECT_EQ(PlanMemory({}).height, 0);
  EXPECT_ERROR(PlanMemory(Buffers{{2, 1, 1}}), "buffer 0 ends at 1, before it begins at 2");
  EXPECT_ERROR(PlanMemory(Buffers{{0, 1, 1, 0}}), "alignment of 0");
  EXPECT_ERROR(PlanMemory(Buffers{{0, 1, UINT64_MAX}, {0, 1, 2}}), "more than the limit");
}

}  // namespace
}  // namespace ferrule::testing
