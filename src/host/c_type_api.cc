// The part of classic TVM's C interface that asks about types. The indices are ours.
#include <algorithm>
#include <array>
#include <cstring>

#include "core/non_null.h"
#include "core/type_table.h"
#include "ferrule/core/status.h"
#include "ferrule/device/ndarray.h"
#include "tvm/runtime/c_runtime_api.h"

using namespace ferrule;  // NOLINT(google-build-using-namespace): the file is all extern "C".

namespace {

constexpr std::array<std::pair<int32_t, std::string_view>, 8> kClassicKeys = {{
    {TypeIndex::kObject, "runtime.Object"},
    {TypeIndex::kString, "runtime.String"},
    {TypeIndex::kFunction, "runtime.PackedFunc"},
    {TypeIndex::kShape, "runtime.ShapeTuple"},
    {TypeIndex::kNDArray, "runtime.NDArray"},
    {TypeIndex::kArray, "Array"},
    {TypeIndex::kMap, "Map"},
    {TypeIndex::kModule, "runtime.Module"},
}};

std::string_view KeyOf(const TypeInfo& type) {
  const auto* classic =
      std::ranges::find(kClassicKeys, type.index, &std::pair<int32_t, std::string_view>::first);
  return classic != kClassicKeys.end() ? classic->second : type.key;
}

}  // namespace

int TVMObjectGetTypeIndex(TVMObjectHandle object, unsigned* index) {
  return CatchAsStatus(
      [&] { *index = NonNull(static_cast<Object*>(object), "the object")->type_index(); });
}

int TVMArrayGetTypeIndex(TVMArrayHandle /*array*/, unsigned* index) {
  *index = TypeIndex::kNDArray;
  return 0;
}

int TVMObjectTypeKey2Index(const char* key, unsigned* index) {
  return CatchAsStatus([&] {
    for (*index = 0; *index < kTypeIndexLimit; ++*index) {
      const TypeInfo* type = FindType(static_cast<int32_t>(*index));
      if (type != nullptr && KeyOf(*type) == NonNull(key, "the key")) return;
    }
    Throw(kKeyError, "no object type has the key ", Quote(key));
  });
}

int TVMObjectTypeIndex2Key(unsigned index, char** key) {
  return CatchAsStatus([&] {
    const std::string_view text = KeyOf(GetTypeInfo(static_cast<int32_t>(index)));
    *key = strndup(text.data(), text.size());
    if (*key == nullptr) throw std::bad_alloc();
  });
}

int TVMObjectDerivedFrom(uint32_t child, uint32_t parent, int* is_derived) {
  return CatchAsStatus([&] {
    const TypeInfo& type = GetTypeInfo(static_cast<int32_t>(child));
    *is_derived =
        child == parent || std::ranges::count(type.ancestors, static_cast<int32_t>(parent)) != 0
            ? 1
            : 0;
  });
}
