// The part of tvm-ffi's C interface that deals with types. A library's classes get indices from our
// own table; their fields and methods are accepted but not reflected.
#include <array>
#include <atomic>
#include <deque>
#include <string>
#include <vector>

#include "core/hash.h"
#include "core/permanent.h"
#include "core/runtime_lock.h"
#include "core/type_table.h"
#include "ferrule/core/any.h"
#include "ferrule/core/status.h"
#include "host/host_symbols.h"

namespace ferrule {
namespace {

// Laid out as TVMFFITypeInfo, up to `key_text`.
struct TypeRecord {
  int32_t index = 0;
  int32_t depth = 0;
  ByteSpan key{};
  const TypeRecord* const* ancestors = nullptr;
  uint64_t key_hash = 0;
  std::array<uint64_t, 4> no_fields_or_methods{};

  std::string key_text;
  std::vector<const TypeRecord*> ancestor_list;
};

constinit std::array<std::atomic<const TypeRecord*>, kTypeIndexLimit> records{};

const TypeRecord* RecordOf(int32_t index) noexcept {
  if (static_cast<size_t>(index) >= records.size()) return RecordOf(TypeIndex::kObject);
  if (const TypeRecord* known = records[index].load(std::memory_order_acquire)) return known;
  const TypeInfo* info = FindType(index);
  TypeRecord record = {index};
  record.key_text = info != nullptr ? std::string(info->key) : TypeName(index);
  if (info != nullptr) {
    for (const int32_t ancestor : info->ancestors)
      record.ancestor_list.push_back(RecordOf(ancestor));
  } else if (index > TypeIndex::kObject) {
    record.ancestor_list.push_back(RecordOf(TypeIndex::kObject));
  }
  static auto& storage = MakePermanent<std::deque<TypeRecord>>();
  const auto lock = LockRuntime();
  if (const TypeRecord* known = records[index]) return known;
  TypeRecord& stored = storage.emplace_back(std::move(record));
  stored.depth = static_cast<int32_t>(stored.ancestor_list.size());
  stored.key = {stored.key_text.c_str(), stored.key_text.size()};
  stored.ancestors = stored.ancestor_list.data();
  stored.key_hash = HashName(stored.key_text);
  return records[index] = &stored;
}

int32_t DeclareType(const ByteSpan* key, int32_t fixed_index, int32_t /*depth*/,
                    int32_t child_slots, int32_t /*may_overflow*/, int32_t parent) {
  int32_t index = fixed_index;
  if (index < 0)
    CatchAsStatus([&] { index = RegisterForeignType(key->view(), parent, child_slots); });
  return index;
}

int Accept() { return 0; }

}  // namespace

std::span<const HostSymbol> FfiTypeSymbols() {
  constexpr bool kSharesCode = true;
  static const HostSymbol kSymbols[] = {
      Supply("TVMFFIGetTypeAttrColumn", []() -> void* { return nullptr; }),
      Supply("TVMFFIGetTypeInfo", &RecordOf, kSharesCode),
      Supply("TVMFFITypeGetOrAllocIndex", &DeclareType, kSharesCode),
      Supply("TVMFFITypeRegisterAttr", &Accept),
      Supply("TVMFFITypeRegisterField", &Accept),
      Supply("TVMFFITypeRegisterMetadata", &Accept),
      Supply("TVMFFITypeRegisterMethod", &Accept),
  };
  return kSymbols;
}

}  // namespace ferrule
