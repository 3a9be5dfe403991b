#include <algorithm>
#include <bit>
#include <limits>
#include <queue>

#include "memory/heuristics.h"

namespace ferrule {
namespace {

// The unplaced items, searchable by the sections that they lie within.
class Waiting {
 public:
  explicit Waiting(const std::vector<Item>& items)
      : items_(items),
        leaves_(std::bit_ceil(items.size() + 1)),
        earliest_end_(2 * leaves_, kNever) {
    for (size_t i = 0; i < items.size(); ++i) Set(i, items[i].last);
  }

  // Removes and returns the first item within [first, last), or -1.
  int64_t Take(int32_t first, int32_t last) {
    size_t node =
        leaves_ + (std::partition_point(items_.begin(), items_.end(),
                                        [&](const Item& item) { return item.first < first; }) -
                   items_.begin());
    while (earliest_end_[node] > last) {
      node = (node + 1) >> std::countr_zero(node + 1);  // The next subtree to the right.
      if (node == 1) return -1;
    }
    while (node < leaves_) node = earliest_end_[2 * node] <= last ? 2 * node : 2 * node + 1;
    Set(node - leaves_, kNever);
    return static_cast<int64_t>(node - leaves_);
  }

 private:
  static constexpr int32_t kNever = std::numeric_limits<int32_t>::max();

  void Set(size_t item, int32_t end) {
    earliest_end_[leaves_ + item] = end;
    for (size_t node = (leaves_ + item) / 2; node > 0; node /= 2) {
      earliest_end_[node] = std::min(earliest_end_[2 * node], earliest_end_[2 * node + 1]);
    }
  }

  const std::vector<Item>& items_;
  size_t leaves_;
  std::vector<int32_t> earliest_end_;  // A binary tree of minima.
};

// Level runs of sections, each known by its first section.
class Skyline {
 public:
  struct Run {
    int64_t height = kGone;
    int32_t last = 0;
    int32_t previous = -1;
  };

  explicit Skyline(int32_t sections) : runs_(sections + 1) { Make(0, sections, 0, -1); }

  const Run& operator[](int32_t first) const { return runs_[first]; }

  int32_t Lowest() {
    while (runs_[lowest_.top().second].height != lowest_.top().first) lowest_.pop();
    return lowest_.top().second;
  }

  int64_t LowerNeighbour(int32_t first) const {
    const Run& run = runs_[first];
    return std::min(run.previous >= 0 ? runs_[run.previous].height : kGone, runs_[run.last].height);
  }

  // Lifts [first, last), which lies within the run at `start`.
  void Raise(int32_t start, int32_t first, int32_t last, int64_t height) {
    const Run old = runs_[start];
    if (start < first) runs_[start].last = first;
    Make(first, last, height, start < first ? start : old.previous);
    if (last < old.last) Make(last, old.last, old.height, first);
    JoinIfLevel(last);
    JoinIfLevel(first);
  }

 private:
  static constexpr int64_t kGone = std::numeric_limits<int64_t>::max();

  void Make(int32_t first, int32_t last, int64_t height, int32_t previous) {
    runs_[first] = {height, last, previous};
    runs_[last].previous = first;
    lowest_.emplace(height, first);
  }

  void JoinIfLevel(int32_t first) {
    Run& run = runs_[first];
    if (run.previous < 0 || runs_[run.previous].height != run.height) return;
    runs_[run.previous].last = run.last;
    runs_[run.last].previous = run.previous;
    run.height = kGone;
  }

  using Entry = std::pair<int64_t, int32_t>;
  std::vector<Run> runs_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> lowest_;  // Some are stale.
};

}  // namespace

Offsets PackBySkyline(const Packing& packing) {
  Offsets offsets(packing.items.size());
  Waiting waiting(packing.items);
  Skyline skyline(packing.sections());
  for (size_t placed = 0; placed < offsets.size();) {
    const int32_t start = skyline.Lowest();
    const int64_t index = waiting.Take(start, skyline[start].last);
    if (index < 0) {
      skyline.Raise(start, start, skyline[start].last, skyline.LowerNeighbour(start));
      continue;
    }
    const Item& item = packing.items[index];
    offsets[index] = AlignUp(skyline[start].height, item.alignment);
    skyline.Raise(start, item.first, item.last, offsets[index] + item.size);
    ++placed;
  }
  return offsets;
}

}  // namespace ferrule
