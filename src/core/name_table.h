#ifndef FERRULE_CORE_NAME_TABLE_H_
#define FERRULE_CORE_NAME_TABLE_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/hash.h"

namespace ferrule {

// A grow-only map from names to values that never move. Find takes no lock and may race with
// anything; the caller serialises the other methods.
template <typename Value>
class NameTable {
 public:
  struct Entry {
    const std::string name;
    Value value;
  };

  NameTable() { Grow(16); }

  Value* Find(std::string_view name) const {
    Entry* entry = FindEntry(name);
    return entry != nullptr ? &entry->value : nullptr;
  }

  // A new entry is visible to Find at once, holding Value(args...).
  template <typename... Args>
  Entry& FindOrAdd(std::string_view name, Args&&... args) {
    if (Entry* entry = FindEntry(name)) return *entry;
    if (2 * entries_.size() >= indexes_.back()->size()) Grow(2 * indexes_.back()->size());
    entries_.push_back(
        std::unique_ptr<Entry>(new Entry{std::string(name), Value(std::forward<Args>(args)...)}));
    Insert(*indexes_.back(), entries_.back().get());
    return *entries_.back();
  }

  const std::vector<std::unique_ptr<Entry>>& entries() const { return entries_; }

 private:
  using Index = std::vector<std::atomic<Entry*>>;

  Entry* FindEntry(std::string_view name) const {
    const Index& index = *current_.load(std::memory_order_acquire);
    for (uint64_t slot = HashName(name);; ++slot) {
      Entry* entry = index[slot & (index.size() - 1)].load(std::memory_order_acquire);
      if (entry == nullptr || entry->name == name) return entry;
    }
  }

  static void Insert(Index& index, Entry* entry) {
    const size_t mask = index.size() - 1;
    uint64_t slot = HashName(entry->name);
    while (index[slot & mask].load(std::memory_order_relaxed) != nullptr) ++slot;
    index[slot & mask].store(entry, std::memory_order_release);
  }

  void Grow(size_t slots) {
    Index& index = *indexes_.emplace_back(std::make_unique<Index>(slots));
    for (const auto& entry : entries_) Insert(index, entry.get());
    current_.store(&index, std::memory_order_release);
  }

  std::atomic<const Index*> current_;
  // Outgrown indexes stay for readers still in them; together they are smaller than the last.
  std::vector<std::unique_ptr<Index>> indexes_;
  std::vector<std::unique_ptr<Entry>> entries_;
};

}  // namespace ferrule

#endif  // FERRULE_CORE_NAME_TABLE_H_
