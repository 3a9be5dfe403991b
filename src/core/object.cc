#include "ferrule/core/object.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "core/name_table.h"
#include "core/permanent.h"
#include "core/runtime_lock.h"
#include "core/type_table.h"
#include "ferrule/core/error.h"

namespace ferrule {
namespace {

static_assert(sizeof(Object) == 24);

constexpr std::array<int32_t, 1> kBelowObject = {TypeIndex::kObject};
constexpr std::array<TypeInfo, 10> kFixedTypes = {{
    {TypeIndex::kObject, "ffi.Object", {}, {}},
    {TypeIndex::kString, "ffi.String", kBelowObject, {}},
    {TypeIndex::kBytes, "ffi.Bytes", kBelowObject, {}},
    {TypeIndex::kError, "ffi.Error", kBelowObject, {}},
    {TypeIndex::kFunction, "ffi.Function", kBelowObject, {}},
    {TypeIndex::kShape, "ffi.Shape", kBelowObject, {}},
    {TypeIndex::kNDArray, "ffi.Tensor", kBelowObject, {}},
    {TypeIndex::kArray, "ffi.Array", kBelowObject, {}},
    {TypeIndex::kMap, "ffi.Map", kBelowObject, {}},
    {TypeIndex::kModule, "ffi.Module", kBelowObject, {}},
}};

struct DynamicType {
  TypeInfo info{};
  std::string class_name;
  size_t class_size = 0;
  std::vector<int32_t> ancestors;
  std::deque<std::string> field_names;
  std::vector<FieldInfo> fields;
};

constinit std::array<std::atomic<const TypeInfo*>, kMaxDynamicTypes> dynamic_types{};

// Objects may outlive it while the runtime is unloaded; their types are then unknown.
struct DynamicTypes : NameTable<DynamicType> {
  ~DynamicTypes() {
    for (auto& type : dynamic_types) type = nullptr;
  }
};

int32_t Register(std::string_view key, std::string_view class_name, size_t class_size,
                 int32_t parent, std::initializer_list<FieldInfo> fields, int32_t reserved) {
  static auto& types = MakePermanent<DynamicTypes>();
  static int32_t count = 0;
  const TypeInfo& base = GetTypeInfo(parent);
  const auto lock = LockRuntime();
  auto& [stored_key, type] = types.FindOrAdd(key);
  if (type.info.index != 0) {
    // Each shared library that sees a class registers it again.
    if (type.class_name == class_name && type.class_size == class_size &&
        type.ancestors.back() == parent) {
      return type.info.index;
    }
    Throw(kValueError, "type key ", Quote(key), " is declared by two different classes, ",
          type.class_name, " and ", class_name);
  }
  if (reserved >= kMaxDynamicTypes - count) {
    Throw(kValueError, "cannot declare ", Quote(key), ": the limit is ", kMaxDynamicTypes,
          " object types");
  }
  type.class_name = class_name;
  type.class_size = class_size;
  type.ancestors.assign(base.ancestors.begin(), base.ancestors.end());
  type.ancestors.push_back(parent);
  type.fields.assign(base.fields.begin(), base.fields.end());
  for (const FieldInfo& field : fields) {
    type.fields.push_back({type.field_names.emplace_back(field.name), field.get});
  }
  type.info = {TypeIndex::kFirstDynamic + count, stored_key, type.ancestors, type.fields};
  dynamic_types[count].store(&type.info, std::memory_order_release);
  count += 1 + reserved;
  return type.info.index;
}

}  // namespace

const TypeInfo* FindType(int32_t index) {
  const auto fixed = static_cast<size_t>(index) - TypeIndex::kObject;
  if (fixed < kFixedTypes.size()) return &kFixedTypes[fixed];
  const auto dynamic = static_cast<size_t>(index) - TypeIndex::kFirstDynamic;
  if (dynamic >= dynamic_types.size()) return nullptr;
  return dynamic_types[dynamic].load(std::memory_order_acquire);
}

void Object::ReleaseLastStrong() const {
  if (__atomic_load_n(&counts_, __ATOMIC_ACQUIRE) == kOneWeak) return Delete(kDestroy | kFree);
  Delete(kDestroy);
  if (__atomic_fetch_sub(&counts_, kOneWeak, __ATOMIC_ACQ_REL) == kOneWeak) Delete(kFree);
}

const TypeInfo& GetTypeInfo(int32_t type_index) {
  const TypeInfo* info = FindType(type_index);
  if (info == nullptr) Throw(kTypeError, "no object type has the index ", type_index);
  return *info;
}

bool detail::HasAncestor(int32_t type_index, int32_t ancestor, size_t ancestor_depth) noexcept {
  const TypeInfo* info = FindType(type_index);
  return info != nullptr && ancestor_depth < info->ancestors.size() &&
         info->ancestors[ancestor_depth] == ancestor;
}

int32_t detail::RegisterType(std::string_view key, std::string_view class_name, size_t class_size,
                             int32_t parent, std::initializer_list<FieldInfo> fields) {
  if (key.starts_with("ffi.")) Throw(kValueError, "type key ", Quote(key), " is reserved");
  return Register(key, class_name, class_size, parent, fields, 0);
}

int32_t RegisterForeignType(std::string_view key, int32_t parent, int32_t reserved) {
  return Register(key, "a tvm-ffi class", 0, parent, {}, std::max(reserved, 0));
}

}  // namespace ferrule
