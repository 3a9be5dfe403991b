#include "ferrule/memory/planner.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "ferrule/core/error.h"
#include "memory/exact_search.h"
#include "memory/heuristics.h"

namespace ferrule {
namespace {

using Clock = std::chrono::steady_clock;
using Outcome = Plan::Outcome;

constexpr double kDefaultSearchSeconds = 60;
constexpr size_t kMaxBuffers = size_t{1} << 28;

void Check(std::span<const LiveBuffer> buffers, const PlanOptions& options) {
  if (options.time_budget && !(*options.time_budget >= 0))
    Throw(kValueError, "the time budget must not be negative");
  if (buffers.size() > kMaxBuffers) Throw(kValueError, "the limit is ", kMaxBuffers, " buffers");
  __uint128_t total = 0;
  for (size_t i = 0; i < buffers.size(); ++i) {
    const LiveBuffer& buffer = buffers[i];
    if (buffer.upper < buffer.lower)
      Throw(kValueError, "buffer ", i, " ends at ", buffer.upper, ", before it begins at ",
            buffer.lower);
    if (buffer.alignment == 0) Throw(kValueError, "buffer ", i, " has an alignment of 0");
    total += static_cast<__uint128_t>(buffer.size) + buffer.alignment;
  }
  if (total > kMaxPlannedBytes)
    Throw(kValueError, "the buffers add up to more than the limit of ", kMaxPlannedBytes, " bytes");
}

// One part of the problem, with its lowest plan so far.
struct Part {
  explicit Part(Packing problem) : packing(std::move(problem)) {}

  void Offer(std::optional<Offsets> candidate) {
    const int64_t offered = candidate ? packing.HeightOf(*candidate) : height;
    if (offered >= height) return;
    offsets = std::move(*candidate);
    height = offered;
  }

  Outcome Search(int64_t capacity, const SearchLimit& limit) {
    if (height <= capacity) return Outcome::kPlanned;
    Offsets found(packing.items.size());
    const Outcome outcome = SearchExactly(packing, capacity, limit, &found);
    if (outcome == Outcome::kPlanned) Offer(std::move(found));
    return outcome;
  }

  Packing packing;
  Offsets offsets;
  int64_t height = INT64_MAX;
};

// The caller's groups, side by side; nothing if two buffers of one group are live together.
std::optional<Offsets> PackByGroup(const Packing& packing, std::span<const LiveBuffer> buffers) {
  std::map<int64_t, Item> blocks;
  for (const Item& item : packing.items) {
    const int64_t group = buffers[item.buffer].group;
    if (group < 0) return std::nullopt;
    const auto [entry, is_new] = blocks.try_emplace(group, item);
    Item& block = entry->second;
    if (!is_new && (item.first < block.last || item.alignment != block.alignment))
      return std::nullopt;
    block.last = item.last;
    block.size = std::max(block.size, item.size);
  }
  std::map<int64_t, int64_t> starts;
  int64_t end = 0;
  for (const auto& [group, block] : blocks)
    end = (starts[group] = AlignUp(end, block.alignment)) + block.size;
  Offsets offsets;
  for (const Item& item : packing.items) offsets.push_back(starts[buffers[item.buffer].group]);
  return offsets;
}

// Effort is in proportion to the number of buffers, which keeps the whole plan linear, plus the
// part's share of a fixed allowance, which lets small problems be thorough.
void PlanQuickly(Part& part, std::span<const LiveBuffer> buffers, int64_t bound) {
  constexpr int64_t kEffortPerBuffer = 300;
  constexpr int64_t kAllowance = 2000000;
  const int64_t count = std::ssize(part.packing.items);
  const int64_t share = kAllowance * count / std::ssize(buffers);
  const int64_t near_enough = bound + bound / 100;
  part.Offer(PackByFirstFit(part.packing, near_enough, kEffortPerBuffer * count + share));
  if (part.height > bound) part.Offer(PackByGroup(part.packing, buffers));
  if (part.height > near_enough) part.Offer(PackBySkyline(part.packing));
  if (count * count < share) part.Search(near_enough, {.effort = share});
}

Outcome SearchAll(std::vector<Part>& parts, int64_t capacity, const SearchLimit& limit) {
  for (Part& part : parts) {
    if (const Outcome outcome = part.Search(capacity, limit); outcome != Outcome::kPlanned)
      return outcome;
  }
  return Outcome::kPlanned;
}

int64_t HeightOf(const std::vector<Part>& parts) {
  int64_t height = 0;
  for (const Part& part : parts) height = std::max(height, part.height);
  return height;
}

// Tries the bound, then bisects. A height that stays undecided is passed over for now, and tried
// again with more time if any is left.
void SearchLowest(std::vector<Part>& parts, int64_t bound, Clock::time_point deadline) {
  for (Clock::duration slice = (deadline - Clock::now()) / 16 + std::chrono::milliseconds(1);
       bound < HeightOf(parts); slice *= 2) {
    for (int64_t low = bound, capacity = bound; low < HeightOf(parts);
         capacity = std::midpoint(low, HeightOf(parts))) {
      if (Clock::now() >= deadline) return;
      const Outcome outcome =
          SearchAll(parts, capacity, {std::min(deadline, Clock::now() + slice)});
      if (outcome != Outcome::kPlanned) low = capacity + 1;
      if (outcome == Outcome::kImpossible) bound = low;
    }
    if (slice > deadline - Clock::now()) return;
  }
}

}  // namespace

Plan PlanMemory(std::span<const LiveBuffer> buffers, const PlanOptions& options) {
  Check(buffers, options);
  constexpr double kLongestBudget = 1e8;  // Keeps the clock's arithmetic in range.
  const std::chrono::duration<double> budget(
      std::min(options.time_budget.value_or(kDefaultSearchSeconds), kLongestBudget));
  const Clock::time_point deadline =
      Clock::now() + std::chrono::duration_cast<Clock::duration>(budget);

  Plan plan;
  std::vector<Part> parts;
  int64_t bound = 0;
  for (Packing& packing : SplitIntoPackings(buffers)) {
    bound = std::max(bound, packing.bound);
    plan.peak_live_bytes = std::max<uint64_t>(plan.peak_live_bytes, packing.peak);
    parts.emplace_back(std::move(packing));
  }
  for (Part& part : parts) PlanQuickly(part, buffers, bound);

  if (options.capacity) {
    const auto capacity = static_cast<int64_t>(std::min(*options.capacity, kMaxPlannedBytes));
    plan.outcome = capacity < bound ? Outcome::kImpossible : SearchAll(parts, capacity, {deadline});
  } else if (options.time_budget) {
    SearchLowest(parts, bound, deadline);
  }

  plan.height = HeightOf(parts);
  plan.offsets.resize(buffers.size());
  for (const Part& part : parts) {
    for (size_t i = 0; i < part.offsets.size(); ++i)
      plan.offsets[part.packing.items[i].buffer] = part.offsets[i];
  }
  return plan;
}

}  // namespace ferrule
