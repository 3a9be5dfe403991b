#include <algorithm>
#include <bit>
#include <numeric>
#include <random>

#include "memory/heuristics.h"

namespace ferrule {
namespace {

// Ranges of offsets, in order and merged where they touch.
class Ranges {
 public:
  struct Range {
    int64_t begin;
    int64_t end;
  };

  std::span<const Range> view() const { return ranges_; }
  void Clear() { ranges_.clear(); }

  void Add(Range added) {
    const auto first =
        std::partition_point(ranges_.begin(), ranges_.end(),
                             [&](const Range& range) { return range.end < added.begin; });
    auto last = first;
    while (last != ranges_.end() && last->begin <= added.end) ++last;
    if (first == last) {
      ranges_.insert(first, added);
    } else {
      *first = {std::min(added.begin, first->begin), std::max(added.end, (last - 1)->end)};
      ranges_.erase(first + 1, last);
    }
  }

 private:
  std::vector<Range> ranges_;
};

// The offsets in use over time, as a segment tree over the sections. Thousands of weights that are
// live throughout collapse into a few ranges here, where lists of neighbours would be quadratic.
class Occupancy {
 public:
  explicit Occupancy(const Packing& packing)
      : leaves_(std::bit_ceil<size_t>(packing.sections())), nodes_(2 * leaves_) {
    for (const Item& item : packing.items)
      levels_ = std::max<int>(levels_, std::bit_width<uint32_t>(item.last - item.first));
  }

  void Clear() {
    for (Node& node : nodes_) {
      node.throughout.Clear();
      node.somewhere.Clear();
    }
  }

  // Puts `item` at the lowest offset that is free for its lifetime; ranges end on a whole `unit`.
  int64_t Place(const Item& item, int64_t unit, int64_t* effort) {
    obstacles_.clear();
    ForEachNode(item, [&](const Node& node, bool inside) {
      const std::span<const Ranges::Range> ranges =
          (inside ? node.somewhere : node.throughout).view();
      if (!ranges.empty()) obstacles_.push_back(ranges);
      *effort -= 4;
    });
    int64_t offset = 0;
    for (size_t list = 0, clear = 0; clear < obstacles_.size();
         list = list + 1 == obstacles_.size() ? 0 : list + 1) {
      const int64_t before = offset;
      std::span<const Ranges::Range>& ranges = obstacles_[list];
      for (; !ranges.empty() && ranges.front().begin < offset + item.size;
           ranges = ranges.subspan(1), --*effort) {
        offset = std::max(offset, AlignUp(ranges.front().end, item.alignment));
      }
      clear = offset == before ? clear + 1 : 1;
      --*effort;
    }
    const Ranges::Range taken = {offset, AlignUp(offset + item.size, unit)};
    ForEachNode(item, [&](Node& node, bool inside) {
      node.somewhere.Add(taken);
      if (inside) node.throughout.Add(taken);
    });
    return offset;
  }

 private:
  struct Node {
    Ranges throughout;  // Of items that have this node among their largest whole ones.
    Ranges somewhere;   // Of those, and of items in the nodes below.
  };

  // The largest nodes inside the item's lifetime, and the ones that it covers only in part.
  // No item is long enough to contain a node above `levels_`, so those are never needed.
  template <typename Visit>
  void ForEachNode(const Item& item, Visit visit) {
    const size_t first = leaves_ + item.first;
    const size_t last = leaves_ + item.last;
    for (size_t low = first, high = last; low < high; low /= 2, high /= 2) {
      if (low % 2 == 1) visit(nodes_[low++], true);
      if (high % 2 == 1) visit(nodes_[--high], true);
    }
    for (int level = 1; level < levels_; ++level) {
      const size_t within = (size_t{1} << level) - 1;
      const bool cuts_first = (first & within) != 0;
      if (cuts_first) visit(nodes_[first >> level], false);
      if ((last & within) != 0 && !(cuts_first && first >> level == last >> level))
        visit(nodes_[last >> level], false);
    }
  }

  size_t leaves_;
  int levels_ = 0;
  std::vector<Node> nodes_;
  std::vector<std::span<const Ranges::Range>> obstacles_;
};

}  // namespace

std::optional<Offsets> PackByFirstFit(const Packing& packing, int64_t goal, int64_t effort) {
  constexpr int kMostPasses = 200;
  const std::vector<Item>& items = packing.items;
  std::vector<double> priority(items.size());
  for (size_t i = 0; i < items.size(); ++i) priority[i] = static_cast<double>(items[i].size);
  std::vector<uint32_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::minstd_rand random(1);  // Plans must be reproducible.

  Occupancy occupancy(packing);
  Offsets offsets(items.size());
  std::optional<Offsets> best;
  int64_t best_height = INT64_MAX;
  for (int pass = 0; pass < kMostPasses && best_height > goal; ++pass) {
    std::stable_sort(order.begin(), order.end(),
                     [&](uint32_t a, uint32_t b) { return priority[a] > priority[b]; });
    occupancy.Clear();
    for (const uint32_t i : order) {
      offsets[i] = occupancy.Place(items[i], packing.unit, &effort);
      if (effort < 0) return best;
      if (offsets[i] + items[i].size > goal)
        priority[i] *= 1.1 + static_cast<double>(random() % 1024) / 512;
    }
    if (const int64_t height = packing.HeightOf(offsets); height < best_height) {
      best_height = height;
      best = offsets;
    }
  }
  return best;
}

}  // namespace ferrule
