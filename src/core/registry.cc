#include "ferrule/core/registry.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "core/builtins.h"
#include "core/hash.h"
#include "core/name_table.h"
#include "core/near_names.h"
#include "core/permanent.h"
#include "core/runtime_lock.h"

namespace ferrule {
namespace {

// Counts the lookups that are between reading a function's address and taking a reference to it.
// Threads mostly have a counter to themselves, so they do not slow each other.
class Readers {
 public:
  std::atomic<int>& OfThisThread() {
    return counters_[MixHash(0, pthread_self()) % counters_.size()].count;
  }

  void WaitForThoseUnderWay() const {
    for (const Counter& counter : counters_) {
      while (counter.count != 0) sched_yield();
    }
  }

 private:
  struct alignas(64) Counter {
    std::atomic<int> count = 0;
  };
  std::array<Counter, 64> counters_;
};

constinit Readers readers;

// The function bound to one name. Changes are serialised by the runtime lock.
class Binding {
 public:
  ~Binding() { delete AddressIn(word_); }

  bool bound() const { return AddressIn(word_.load()) != nullptr; }

  const PackedFunc* Pin() {
    uintptr_t word = word_.load(std::memory_order_acquire);
    if ((word & kPinned) == 0) word = word_.fetch_or(kPinned);
    return AddressIn(word);
  }

  PackedFunc Share() {
    std::atomic<int>& under_way = readers.OfThisThread();
    ++under_way;
    const PackedFunc* current = AddressIn(word_.load());
    PackedFunc function = current != nullptr ? *current : PackedFunc();
    --under_way;
    return function;
  }

  // Returns the old function if no reader can reach it, for the caller to free outside the lock.
  [[nodiscard]] std::unique_ptr<PackedFunc> Replace(std::unique_ptr<PackedFunc> function) {
    const uintptr_t word = word_.exchange(reinterpret_cast<uintptr_t>(function.release()));
    if (AddressIn(word) == nullptr) return nullptr;
    if ((word & kPinned) != 0) {
      pinned_.emplace_back(AddressIn(word));
      return nullptr;
    }
    readers.WaitForThoseUnderWay();
    return std::unique_ptr<PackedFunc>(AddressIn(word));
  }

  std::string source_file;  // Set if the function came from FERRULE_REGISTER_GLOBAL.

 private:
  static constexpr uintptr_t kPinned = 1;  // Get has handed the address out.

  static PackedFunc* AddressIn(uintptr_t word) {
    return reinterpret_cast<PackedFunc*>(word & ~kPinned);
  }

  std::atomic<uintptr_t> word_ = 0;
  std::vector<std::unique_ptr<PackedFunc>> pinned_;
};

std::unique_ptr<PackedFunc> Named(std::string_view name, PackedFunc function) {
  if (!function) Throw(kValueError, "cannot register a null function as ", Quote(name));
  function->NameIfAnonymous(name);
  return std::make_unique<PackedFunc>(std::move(function));
}

[[gnu::noinline]] NameTable<Binding>* MakeTable() {
  pthread_atfork(nullptr, nullptr, [] { new (&readers) Readers; });
  auto table = std::make_unique<NameTable<Binding>>();
  ListBuiltins([&](std::string_view name, PackedFunc function) {
    (void)table->FindOrAdd(name).value.Replace(Named(name, std::move(function)));
  });
  DestroyOnUnload(table.get(), [](void* self) { delete static_cast<NameTable<Binding>*>(self); });
  return table.release();
}

NameTable<Binding>& Table() {
  static NameTable<Binding>& table = *MakeTable();
  return table;
}

}  // namespace

void Registry::Register(std::string_view name, PackedFunc function, bool can_override) {
  auto named = Named(name, std::move(function));
  NameTable<Binding>& table = Table();
  std::unique_ptr<PackedFunc> released;
  const auto lock = LockRuntime();
  Binding& binding = table.FindOrAdd(name).value;
  if (binding.bound() && !can_override) {
    Throw(kValueError, "a global function named ", Quote(name), " is already registered");
  }
  binding.source_file.clear();
  released = binding.Replace(std::move(named));
}

const PackedFunc* Registry::Get(std::string_view name) {
  Binding* binding = Table().Find(name);
  return binding != nullptr ? binding->Pin() : nullptr;
}

PackedFunc Registry::Find(std::string_view name) {
  Binding* binding = Table().Find(name);
  return binding != nullptr ? binding->Share() : PackedFunc();
}

PackedFunc Registry::Require(std::string_view name) {
  if (PackedFunc function = Find(name)) return function;
  Throw(kKeyError, "no global function is named ", Quote(name), SuggestNames(name, ListNames()));
}

bool Registry::Remove(std::string_view name) {
  Binding* binding = Table().Find(name);
  std::unique_ptr<PackedFunc> released;
  const auto lock = LockRuntime();
  if (binding == nullptr || !binding->bound()) return false;
  released = binding->Replace(nullptr);
  return true;
}

Array<String> Registry::ListNames() {
  const NameTable<Binding>& table = Table();
  std::vector<std::string_view> names;
  auto lock = LockRuntime();
  for (const auto& entry : table.entries()) {
    if (entry->value.bound()) names.push_back(entry->name);
  }
  lock.unlock();
  std::sort(names.begin(), names.end());
  return {names.begin(), names.end()};
}

bool detail::StaticRegistration::set_body(PackedFunc function) const {
  auto named = Named(name_, std::move(function));
  NameTable<Binding>& table = Table();
  std::unique_ptr<PackedFunc> released;
  const auto lock = LockRuntime();
  Binding& binding = table.FindOrAdd(name_).value;
  // The same file again is a newer build of a library, which replaces the older one.
  if (binding.bound() && binding.source_file != file_) {
    const Error clash(
        kValueError,
        StrCat("the global function ", Quote(name_), " is registered twice: by ", file_, " and ",
               binding.source_file.empty() ? "at run time" : "by " + binding.source_file));
    released = binding.Replace(Named(name_, [clash](PackedArgs, Any*) { throw Error(clash); }));
    return false;
  }
  binding.source_file = file_;
  released = binding.Replace(std::move(named));
  return true;
}

}  // namespace ferrule
