// Any plan can be pushed down until each item rests on another or on the ground, so the search
// builds only such plans, from the bottom up. Each step takes an item that nothing could go under,
// and either places it where it would now rest, or makes it wait until something else has been
// placed beneath it.
//
// Three things keep the tree small. Stretches of time that no unplaced item joins are solved
// apart. Steps are taken in the section with the fewest choices, favouring those where the search
// has failed before. And it restarts often with other preferences, remembering the dead ends.
#include "memory/exact_search.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <unordered_set>
#include <utility>

#include "core/hash.h"

namespace ferrule {
namespace {

constexpr int64_t kNowhere = INT64_MAX / 4;
constexpr size_t kMostDeadEnds = size_t{1} << 21;

// The unplaced items among [begin, end), which lie in the sections [first, last) and share none
// with any other unplaced item.
struct Stretch {
  size_t begin;
  size_t end;
  int32_t first;
  int32_t last;
  double trouble = 0;
};

class Search {
 public:
  Search(const Packing& packing, int64_t capacity, const SearchLimit& limit)
      : items_(packing.items),
        capacity_(capacity),
        limit_(limit),
        states_(items_.size()),
        lowest_(items_.size()),
        priority_(items_.size()),
        load_(packing.sections()),
        floor_(packing.sections()),
        choices_(packing.sections()),
        failures_(packing.sections()) {}

  Plan::Outcome Run(Offsets* offsets) {
    // The lengths of the rounds follow Luby's sequence, 1 1 2 1 1 2 4 ..., which has no limit.
    for (int64_t round = 0, phase = 1, length = 1;; ++round) {
      StartRound(round, 2 * length * std::ssize(items_));
      if (SolveStretches(0, items_.size())) break;
      if (steps_left_ >= 0) return Plan::Outcome::kImpossible;
      if (IsPastLimit()) return Plan::Outcome::kUndecided;
      const bool phase_is_over = (phase & -phase) == length;
      phase += phase_is_over ? 1 : 0;
      length = phase_is_over ? 1 : 2 * length;
    }
    for (size_t i = 0; i < items_.size(); ++i) (*offsets)[i] = states_[i].rest;
    return Plan::Outcome::kPlanned;
  }

 private:
  struct State {
    int64_t rest = 0;  // On top of the placed items; once it is placed, its offset.
    bool placed = false;
    bool waiting = false;  // It may not be placed until `rest` rises.
  };

  bool IsPastLimit() const {
    return limit_.effort < 0 || std::chrono::steady_clock::now() >= limit_.deadline;
  }
  double Random() { return static_cast<double>(random_() % 1024) / 1024; }

  // No one preference suits every problem, so each round draws its own.
  void StartRound(int64_t round, int64_t steps) {
    steps_left_ = steps;
    failure_weight_ = 0.01 * std::pow(30, Random());
    flush_bonus_ = round % 2 == 0 ? 4 : 1;
    const double length_power = round % 3 == 2 ? 0 : 1;
    const double size_power = round % 3 == 0 ? 0.1 : 1;
    for (size_t i = 0; i < items_.size(); ++i) {
      const Item& item = items_[i];
      priority_[i] = std::pow(item.last - item.first, length_power) *
                     std::pow(item.size, size_power) * (1 + Random() / 3);
    }
    for (double& failures : failures_) failures /= 2;
    if (dead_ends_.size() > kMostDeadEnds) dead_ends_.clear();
  }

  void Change(size_t item, State state) {
    trail_.emplace_back(item, std::exchange(states_[item], state));
  }

  void UndoTo(size_t mark) {
    for (; trail_.size() > mark; trail_.pop_back())
      states_[trail_.back().first] = trail_.back().second;
  }

  void PushStretches(size_t begin, size_t end) {
    const size_t base = stretches_.size();
    for (size_t i = begin; i < end; ++i) {
      if (states_[i].placed) continue;
      if (stretches_.size() == base || items_[i].first >= stretches_.back().last) {
        stretches_.push_back({i, i, items_[i].first, items_[i].last});
      }
      stretches_.back().end = i + 1;
      stretches_.back().last = std::max(stretches_.back().last, items_[i].last);
    }
  }

  bool SolveStretches(size_t begin, size_t end) {
    const size_t mark = trail_.size();
    const size_t base = stretches_.size();
    PushStretches(begin, end);
    bool solved = true;
    if (stretches_.size() > base + 1) {
      // One failure dooms them all, so look for it first where it is cheap or likely.
      const std::span<Stretch> found = std::span(stretches_).subspan(base);
      for (Stretch& stretch : found) {
        stretch.trouble =
            *std::max_element(failures_.begin() + stretch.first, failures_.begin() + stretch.last);
        solved = solved && !dead_ends_.contains(Fingerprint(stretch)) && CanFit(stretch);
      }
      std::sort(found.begin(), found.end(),
                [](const Stretch& a, const Stretch& b) { return a.trouble > b.trouble; });
    }
    for (size_t i = base; solved && i < stretches_.size(); ++i) solved = Solve(stretches_[i]);
    stretches_.resize(base);
    if (!solved) UndoTo(mark);
    return solved;
  }

  bool Solve(const Stretch stretch) {
    const uint64_t fingerprint = Fingerprint(stretch);
    if (dead_ends_.contains(fingerprint)) return false;
    const size_t mark = trail_.size();
    while (TakeStep(stretch) && CanFit(stretch)) {
      const size_t chosen = Choose(stretch);
      const size_t before = trail_.size();
      Place(chosen, stretch);
      if (SolveStretches(stretch.begin, stretch.end)) return true;
      UndoTo(before);
      MakeWait(chosen, stretch);
    }
    UndoTo(mark);
    if (steps_left_ >= 0) dead_ends_.insert(fingerprint);
    return false;
  }

  bool TakeStep(const Stretch& stretch) {
    limit_.effort -= static_cast<int64_t>(stretch.end - stretch.begin);
    if (steps_left_ % 16 == 0 && IsPastLimit()) steps_left_ = 0;
    return --steps_left_ >= 0;
  }

  uint64_t Fingerprint(const Stretch& stretch) const {
    uint64_t hash = 0;
    for (size_t i = stretch.begin; i < stretch.end; ++i) {
      if (states_[i].placed) continue;
      hash = MixHash(MixHash(hash, 2 * i + (states_[i].waiting ? 2 : 1)), states_[i].rest);
    }
    return hash;
  }

  void Place(size_t chosen, const Stretch& stretch) {
    const Item& item = items_[chosen];
    const int64_t offset = states_[chosen].rest;
    Change(chosen, {offset, true, false});
    for (size_t i = stretch.begin; i < stretch.end && items_[i].first < item.last; ++i) {
      if (states_[i].placed || items_[i].last <= item.first) continue;
      const int64_t rest = AlignUp(offset + item.size, items_[i].alignment);
      if (rest > states_[i].rest) Change(i, {rest, false, false});
    }
  }

  // Identical items would fail in the same way, so they wait too.
  void MakeWait(size_t chosen, const Stretch& stretch) {
    const auto key = [&](size_t i) {
      return std::tie(items_[i].first, items_[i].last, items_[i].size, items_[i].alignment);
    };
    for (size_t i = stretch.begin; i < stretch.end; ++i) {
      if (!states_[i].placed && key(i) == key(chosen)) Change(i, {states_[i].rest, false, true});
    }
  }

  // Works out `open_`, `lowest_`, `floor_` and `load_`. In every section, the items that cannot
  // go below some height have to fit above it.
  bool CanFit(const Stretch& stretch) {
    open_.clear();
    int64_t bottom = kNowhere;  // Nothing can go below the lowest item that is free to be placed.
    for (size_t i = stretch.begin; i < stretch.end; ++i) {
      if (states_[i].placed) continue;
      open_.push_back(i);
      lowest_[i] = states_[i].rest;
      if (!states_[i].waiting) bottom = std::min(bottom, states_[i].rest);
    }
    if (bottom == kNowhere) return false;
    for (const size_t i : open_) {
      if (states_[i].waiting && !LiftWaiting(i, bottom)) return FailAt(items_[i].first);
    }

    std::sort(open_.begin(), open_.end(),
              [&](size_t a, size_t b) { return lowest_[a] > lowest_[b]; });
    std::fill(load_.begin() + stretch.first, load_.begin() + stretch.last, 0);
    for (const size_t i : open_) {
      const Item item = items_[i];
      const int64_t lowest = lowest_[i];
      for (int32_t section = item.first; section < item.last; ++section) {
        load_[section] += item.size;
        if (load_[section] > capacity_ - lowest) return FailAt(section);
        floor_[section] = lowest;
      }
    }
    return true;
  }

  // A waiting item has to end up on an unplaced one. If none can enter the space that it passed
  // up, it might as well have been placed there, and that has been tried.
  bool LiftWaiting(size_t waiting, int64_t bottom) {
    const Item& item = items_[waiting];
    int64_t lowest_bottom = kNowhere;
    int64_t lowest_top = kNowhere;
    for (const size_t other : open_) {
      if (items_[other].first >= item.last) break;
      if (other == waiting || items_[other].last <= item.first) continue;
      const int64_t offset = std::max(lowest_[other], bottom);
      lowest_bottom = std::min(lowest_bottom, offset);
      lowest_top = std::min(lowest_top, offset + items_[other].size);
    }
    const int64_t rest = states_[waiting].rest;
    if (lowest_bottom >= rest + item.size) return false;
    lowest_[waiting] = AlignUp(std::max(lowest_top, rest + 1), item.alignment);
    return lowest_[waiting] <= capacity_;
  }

  bool FailAt(int32_t section) {
    failures_[section] += failure_weight_;
    return false;
  }

  // The items that would rest on the floor in all their sections; there is always one.
  void FindReady(const Stretch& stretch) {
    ready_.clear();
    std::fill(choices_.begin() + stretch.first, choices_.begin() + stretch.last, 0);
    for (const size_t i : open_) {
      if (states_[i].waiting) continue;
      bool ready = true;
      for (int32_t section = items_[i].first; section < items_[i].last; ++section) {
        const bool on_floor = floor_[section] == lowest_[i];
        choices_[section] += on_floor ? 1 : 0;
        ready &= on_floor;
      }
      if (ready) ready_.push_back(i);
    }
  }

  int32_t TightestSection() const {
    int32_t tightest = 0;
    double fewest = INFINITY;
    int32_t section = 0;
    for (const size_t i : ready_) {
      for (section = std::max(section, items_[i].first); section < items_[i].last; ++section) {
        // Room to spare counts as further choices, since it lets the floor stay empty.
        const auto spare = static_cast<double>(capacity_ - floor_[section] - load_[section]);
        const double freedom = choices_[section] - 0.9 +
                               (spare > 0 ? 1 + 10 * spare / static_cast<double>(capacity_) : 0);
        const double score = freedom / (1 + failures_[section]);
        if (score >= fewest) continue;
        fewest = score;
        tightest = section;
      }
    }
    return tightest;
  }

  size_t Choose(const Stretch& stretch) {
    FindReady(stretch);
    std::sort(ready_.begin(), ready_.end());
    const int32_t section = TightestSection();
    size_t chosen = 0;
    double highest = 0;
    for (const size_t i : ready_) {
      const Item& item = items_[i];
      if (section < item.first || section >= item.last) continue;
      // An item that reaches the end of its level stretch of floor leaves no sliver there.
      double priority = priority_[i];
      if (item.first == stretch.first || floor_[item.first - 1] != lowest_[i])
        priority *= flush_bonus_;
      if (item.last == stretch.last || floor_[item.last] != lowest_[i]) priority *= flush_bonus_;
      if (priority <= highest) continue;
      highest = priority;
      chosen = i;
    }
    return chosen;
  }

  const std::vector<Item>& items_;
  const int64_t capacity_;
  SearchLimit limit_;

  // By item.
  std::vector<State> states_;
  std::vector<int64_t> lowest_;  // The lowest offset that it can still have.
  std::vector<double> priority_;
  // By section.
  std::vector<int64_t> load_;   // The unplaced bytes,
  std::vector<int64_t> floor_;  // and the lowest offset that any of them can have.
  std::vector<int> choices_;
  std::vector<double> failures_;

  std::vector<size_t> open_;  // The current stretch's unplaced items.
  std::vector<size_t> ready_;
  std::vector<Stretch> stretches_;  // A stack, shared by the levels of the recursion.
  std::vector<std::pair<size_t, State>> trail_;
  std::unordered_set<uint64_t> dead_ends_;

  std::minstd_rand random_{1};  // Plans must be reproducible.
  int64_t steps_left_ = 0;
  double failure_weight_ = 0;
  double flush_bonus_ = 1;
};

}  // namespace

Plan::Outcome SearchExactly(const Packing& packing, int64_t capacity, const SearchLimit& limit,
                            Offsets* offsets) {
  if (capacity < packing.bound) return Plan::Outcome::kImpossible;
  if (packing.items.size() > kMaxSearchedItems) return Plan::Outcome::kUndecided;
  return Search(packing, capacity, limit).Run(offsets);
}

}  // namespace ferrule
