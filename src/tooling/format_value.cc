#include "ferrule/core/map.h"
#include "ferrule/tooling/values.h"
#include "tooling/scalar_text.h"

namespace ferrule {
namespace {

constexpr size_t kDeepestList = 32;

template <typename T>
NDArray Rank0(T value, DataType dtype) {
  return NDArray::CopyOf(CompactTensor(&value, {}, dtype));
}

std::string Format(const AnyView& value, size_t max_elements, size_t depth) {
  if (value.is_none()) return "(null)";
  if (value.is_string()) return "str=" + FormatString(value.text());
  if (value.Is<Shape>()) return "Shape " + ToString(value.As<Shape>());
  if (value.type_index() == TypeIndex::kDataType) return "DataType " + value.As<DataType>().name();
  if (const NDArray tensor = AsTensor(value))
    return FormatTensor(tensor, tensor->ndim == 0 ? 1 : max_elements);
  if (!value.Is<Array<Any>>() || depth == kDeepestList)
    return TypeName(value.type_index()) + " (no printer)";

  const auto items = value.As<Array<Any>>();
  std::string text = "list of " + CountOf(items.size(), "item");
  for (size_t i = 0; i < items.size(); ++i) {
    text += StrCat("\n", std::string(2 * depth + 2, ' '), "child_list[", i, "]: ");
    if (i == max_elements) return text + "...";
    text += Format(items[i], max_elements, depth + 1);
  }
  return text;
}

}  // namespace

NDArray AsTensor(const AnyView& value) {
  if (value.is_bytes()) {
    return NDArray::CopyOf(
        CompactTensor(value.text().data(), {std::ssize(value.text())}, DataType::UInt(8)));
  }
  switch (value.type_index()) {
    case TypeIndex::kNDArray:
      return value;
    case TypeIndex::kTensorPointer:
      return NDArray::CopyOf(*value.As<DLTensor*>());
    case TypeIndex::kBool:
      return Rank0(value.As<bool>(), DataType::Bool());
    case TypeIndex::kInt:
      return Rank0(value.As<int64_t>(), DataType::Int(64));
    case TypeIndex::kFloat:
      return Rank0(value.As<double>(), DataType::Float(64));
    default:
      return nullptr;
  }
}

std::string FormatValue(const AnyView& value, size_t max_elements) {
  return Format(value, max_elements, 0);
}

}  // namespace ferrule
