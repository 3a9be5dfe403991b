#include "core/permanent.h"

#include <cxxabi.h>
#include <elf.h>
#include <link.h>

#include <atomic>
#include <new>

extern "C" [[gnu::visibility("hidden")]] char __dso_handle;  // NOLINT(*-reserved-identifier)

namespace ferrule {
namespace {

struct Entry {
  void* object;
  void (*destroy)(void*);
  Entry* next;
};

constinit std::atomic<Entry*> entries = nullptr;
constinit bool exit_handlers_ran = false;
constinit bool unloading = false;

#pragma weak _DYNAMIC  // A fully static program has none.

bool CanBeUnloaded() {
  for (const Elf64_Dyn* tag = _DYNAMIC; tag != nullptr && tag->d_tag != DT_NULL; ++tag) {
    if (tag->d_tag == DT_FLAGS_1 && (tag->d_un.d_val & DF_1_NODELETE) != 0) return false;
  }
  return true;
}

// exit runs its handlers before a library's finalisers; dlclose runs them between these two.
[[gnu::destructor]] void NoteWhyCodeIsEnding() { unloading = !exit_handlers_ran; }

[[gnu::destructor(101)]] void DestroyIfUnloading() {
  if (!unloading || !CanBeUnloaded()) return;
  while (const Entry* entry = entries) {
    entries = entry->next;
    entry->destroy(entry->object);
    delete entry;
  }
}

}  // namespace

void DestroyOnUnload(void* object, void (*destroy)(void*)) {
  auto* entry = new (std::nothrow) Entry{object, destroy, entries};
  while (entry != nullptr && !entries.compare_exchange_weak(entry->next, entry)) {
  }
  // Each time, because a handler that is added before main starts runs too late to tell.
  // Not atexit: ThreadSanitizer's forgets which library asked, and calls it after it has gone.
  abi::__cxa_atexit([](void*) { exit_handlers_ran = true; }, nullptr, &__dso_handle);
}

}  // namespace ferrule
