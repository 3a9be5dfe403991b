#include "ferrule/core/any.h"

#include <algorithm>
#include <vector>

#include "core/type_table.h"
#include "ferrule/core/array.h"
#include "ferrule/core/string.h"

namespace ferrule {

static_assert(sizeof(Any) == 16);

std::string TypeName(int32_t type_index) {
  switch (type_index) {
    case TypeIndex::kNone:
      return "None";
    case TypeIndex::kInt:
      return "int";
    case TypeIndex::kBool:
      return "bool";
    case TypeIndex::kFloat:
      return "float";
    case TypeIndex::kPointer:
      return "pointer";
    case TypeIndex::kDataType:
      return "DataType";
    case TypeIndex::kDevice:
      return "Device";
    case TypeIndex::kTensorPointer:
      return "DLTensor*";
    case TypeIndex::kCString:
    case TypeIndex::kSmallString:
    case TypeIndex::kString:
      return "str";
    case TypeIndex::kBytesPointer:
    case TypeIndex::kSmallBytes:
    case TypeIndex::kBytes:
      return "bytes";
    case TypeIndex::kFunction:
      return "PackedFunc";
    case TypeIndex::kNDArray:
      return "NDArray";
    default:
      break;
  }
  if (FindType(type_index) == nullptr) return StrCat("a value of type ", type_index);
  std::string_view key = GetTypeInfo(type_index).key;
  if (type_index < TypeIndex::kFirstDynamic) key.remove_prefix(key.find('.') + 1);
  return std::string(key);
}

std::string_view AnyView::text() const {
  switch (type_index()) {
    case TypeIndex::kCString:
      return payload<const char*>();
    case TypeIndex::kBytesPointer:
      return payload<const ByteSpan*>()->view();
    case TypeIndex::kSmallString:
    case TypeIndex::kSmallBytes:
      return {reinterpret_cast<const char*>(&payload_), tag_ >> 32};
    default:
      return static_cast<const TextNode*>(payload<const Object*>())->text.view();
  }
}

std::string AnyView::Describe() const {
  if (type_index() == TypeIndex::kInt) return StrCat("int ", payload<int64_t>());
  if (type_index() != TypeIndex::kArray) return TypeName(type_index());
  std::vector<int32_t> types;
  for (const Any& item : ObjectTraits<Array<Any>>::GetNode(*this)->items()) {
    if (std::count(types.begin(), types.end(), item.type_index()) == 0) {
      types.push_back(item.type_index());
    }
  }
  return StrCat("Array[", Join(types, TypeName), "]");
}

void Any::OwnText() {
  ObjectRef owned = is_string() ? ObjectRef(String(text())) : ObjectRef(Bytes(text()));
  static_cast<AnyView&>(*this) = FromObject(owned.release());
}

void detail::ThrowBadCast(const AnyView& value, std::string (*wanted)()) {
  Throw(kTypeError, "expected ", wanted(), " but got ", value.Describe());
}

}  // namespace ferrule
