#include "core/foreign.h"

#include <dlfcn.h>

#include <algorithm>

#include "ferrule/core/array.h"
#include "ferrule/core/status.h"

namespace ferrule {
namespace {

constexpr int32_t kMovableReference = 10;
constexpr int kDeepestArray = 256;

std::span<const Any> ItemsOf(const AnyView& array, int depth) {
  if (depth == kDeepestArray) Throw(kValueError, "arrays nest past the limit of ", kDeepestArray);
  return TypeTraits<Array<Any>>::GetNode(array)->items();
}

void RefuseUnshared(const AnyView& value) {
  if (value.type_index() != TypeIndex::kMap && value.type_index() != TypeIndex::kModule) return;
  Throw(kTypeError, "a ", value.Describe(),
        " cannot pass to or from tvm-ffi code, which has no stable layout for it");
}

bool IsNative(const AnyView& value, int depth) {
  RefuseUnshared(value);
  switch (value.type_index()) {
    case TypeIndex::kFunction:
      return TypeTraits<PackedFunc>::GetNode(value)->is_native();
    case TypeIndex::kArray:
      return std::ranges::all_of(ItemsOf(value, depth),
                                 [&](const Any& item) { return IsNative(item, depth + 1); });
    default:
      return value.type_index() != TypeIndex::kBytes;
  }
}

Any Import(const AnyView& value, int depth) {
  if (IsNative(value, depth)) return value;
  if (value.is_bytes()) return Bytes(value.text());
  if (value.type_index() == TypeIndex::kFunction) {
    return PackedFunc([function = Any(value)](PackedArgs args, Any* result) {
      *result = CallForeign(TypeTraits<PackedFunc>::GetNode(function)->status_entry,
                            function.payload<Object*>(), args, "a tvm-ffi function");
    });
  }
  Array<Any> items;
  for (const Any& item : ItemsOf(value, depth)) items.push_back(Import(item, depth + 1));
  return items;
}

void Check(const AnyView& value, int depth) {
  RefuseUnshared(value);
  if (value.type_index() != TypeIndex::kArray) return;
  for (const Any& item : ItemsOf(value, depth)) Check(item, depth + 1);
}

// A library that the real runtime opened first is bound to it, and leaves its errors there.
void CollectErrorFromRealRuntime() {
  void* real = dlopen("libtvm_ffi.so", RTLD_LAZY | RTLD_NOLOAD);
  if (real == nullptr) return;
  Object* error = nullptr;
  if (void* take = dlsym(real, "TVMFFIErrorMoveFromRaised"))
    reinterpret_cast<void (*)(Object**)>(take)(&error);
  dlclose(real);
  if (error != nullptr) SetLastError(Error::FromObject(ObjectPtr<Object>::Adopt(error)));
}

}  // namespace

Any FromForeign(const AnyView& value) {
  const bool movable = value.type_index() == kMovableReference;
  return Import(movable ? AnyView::FromObject(*value.payload<Object**>()) : value, 0);
}

void CheckForForeign(const AnyView& value) { Check(value, 0); }

Error TakeForeignError(int status, std::string_view callee) {
  if (!HasRaisedError()) CollectErrorFromRealRuntime();
  return TakeRaisedError(status, callee);
}

Any CallForeign(FunctionNode::StatusEntry code, void* self, PackedArgs args,
                std::string_view name) {
  for (const AnyView& argument : args) CheckForForeign(argument);
  ForgetRaisedError();
  Any result;
  const int status = code(self, args.begin(), static_cast<int32_t>(args.size()), &result);
  if (status != 0) throw TakeForeignError(status, name);
  return FromForeign(result);
}

}  // namespace ferrule
