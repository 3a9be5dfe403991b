#include "tooling/single_value.h"

#include "core/strings.h"
#include "device/quantization.h"
#include "tooling/element.h"
#include "tooling/scalar_text.h"

namespace ferrule {
namespace {

using Slot = Slots::Slot;

bool StartsWithNumber(std::string_view text) {
  double ignored = 0;
  const std::string_view token = text.substr(0, text.find_first_of(" \t\n\r,[]"));
  return ElementCodec(DataType::Float(64)).Parse(token, reinterpret_cast<char*>(&ignored)) ==
         nullptr;
}

bool NamesFile(std::string_view text) {
  return text.starts_with('@') || (text.starts_with('+') && !StartsWithNumber(text));
}

bool Accepts(const Slot& slot, const Any& value) {
  return slot.accepts != nullptr && slot.accepts(value);
}

void CheckFits(const TensorInfo& wanted, DataType dtype, ShapeView shape, bool from_file) {
  const bool converts =
      dtype == DataType::Float(32) && Quantization{wanted->scale()}.Converts(wanted->dtype());
  const bool right_type = dtype == wanted->dtype() || converts || !wanted->has_dtype();
  if (right_type && wanted->Allows(shape)) return;
  if (converts) dtype = wanted->dtype();
  std::string advice;
  if (!right_type && from_file) {
    const std::string name = wanted->dtype().name();
    const bool in_numpy =
        wanted->dtype().code != DataType::kBFloat && wanted->dtype().code <= DataType::kBool;
    advice = StrCat("; convert it with array.astype(", in_numpy ? Quote(name) : "ml_dtypes." + name,
                    ")");
  }
  Throw(right_type ? kValueError : kTypeError, Quote(wanted->name()), " has the wrong ",
        right_type ? "shape" : "dtype", ": expected ", FormatTensorType(wanted), " (",
        wanted->TypeText(), ") but got ", FormatTensorType(dtype, shape), " (",
        DescribeTensor(dtype, shape), ")", advice);
}

// `i32=12` is how both a scalar and a tensor of rank 0 are written; the slot decides.
Any ScalarOrTensor(const NDArray& tensor, const Slot& slot, bool prefer_scalar) {
  const bool decided = slot.accepts != nullptr && Accepts(slot, tensor) != Accepts(slot, 0);
  if (slot.tensor || (decided ? Accepts(slot, tensor) : !prefer_scalar)) return tensor;
  return ScalarOf(tensor).value_or(tensor);
}

Any ParseNull(const Slot& slot, bool strict) {
  if (slot.tensor && strict)
    Throw(kValueError, Quote(slot.tensor->name()), " must be a tensor, not null");
  return !Accepts(slot, Any()) && Accepts(slot, 0) ? Any(0) : Any();
}

// Text with no type: the slot supplies one.
Any ParseUntyped(std::string_view text, const Slot& slot) {
  if (text.empty()) Throw(kValueError, "the value is empty");
  const std::string_view head = Trim(text.substr(0, text.find('=')));
  const bool meant_as_type = head != text || (head.find('x') != std::string_view::npos &&
                                              !StartsWithNumber(head) && !head.starts_with('['));
  if (meant_as_type) {
    Throw(kValueError, Quote(head), " is not a shape and type such as 2x3xf32",
          slot.tensor ? ", nor one of the model's names" : "");
  }
  if (slot.tensor) {
    if (!slot.tensor->is_fixed()) {
      Throw(kValueError, Quote(slot.tensor->name()), " is ", slot.tensor->TypeText(),
            ", so its items need a shape and type in front, as in 2x3xf32=...");
    }
    const ShapeView shape = slot.tensor->shape();
    return ParseTensorItems({slot.tensor->dtype(), {shape.begin(), shape.end()}}, text);
  }
  if (const std::optional<Any> scalar = ParseBareScalar(text)) return *scalar;
  Throw(
      kValueError, Quote(text),
      " is not a number; a tensor needs its type, as in 3xf32=1 2 3, and text is written str=TEXT");
}

}  // namespace

bool NamesArrayFile(std::string_view text) {
  return NamesFile(text) ||
         (text.starts_with('*') && !TensorType::Parse(Trim(text.substr(0, text.find('=')))));
}

Any FitArray(const NDArray& array, const Slot& slot, bool strict) {
  if (!slot.tensor) return ScalarOrTensor(array, slot, false);
  NDArray typed = RecoverDataType(array, slot.tensor->dtype());
  if (strict) CheckFits(slot.tensor, typed.dtype(), typed.shape(), true);
  return typed;
}

ParsedValue ParseSingleValue(std::string_view text, const Slot& slot, bool strict,
                             ValueFiles& files) {
  if (text == "(null)" || text == "(ignored)") return {ParseNull(slot, strict), true};
  if (text.starts_with("str=")) {
    if (slot.tensor) Throw(kTypeError, Quote(slot.tensor->name()), " must be a tensor, not text");
    return {ParseString(text.substr(4)), true};
  }
  // A parameter that takes text and no numbers takes the text as it is.
  if (Accepts(slot, "") && !Accepts(slot, 0)) return {text, true};

  const bool is_storage = text.starts_with('&');
  if (is_storage) text = Unquote(text.substr(1));
  const size_t head_end = std::min(text.size(), text.find_first_of("=@"));
  std::optional<TensorType> type = TensorType::Parse(Trim(text.substr(0, head_end)));
  // `0xf32` is an empty tensor, except where only the hex number could be meant.
  if (head_end == text.size() && StartsWithNumber(text) && Accepts(slot, 0)) type.reset();
  if (!type) {
    if (is_storage && !slot.tensor)
      Throw(kValueError, "& must be followed by a tensor, as in &2x3xf32");
    return {ParseUntyped(text, slot), true};
  }

  if (slot.tensor && strict) CheckFits(slot.tensor, type->dtype, type->shape, false);
  const std::string_view items =
      Unquote(text.substr(text.substr(head_end).starts_with('=') ? head_end + 1 : head_end));
  const NDArray tensor = NamesFile(items)
                             ? files.ReadRaw(items[0], std::string(items.substr(1)), *type)
                             : ParseTensorItems(*type, items);
  return {is_storage ? Any(tensor) : ScalarOrTensor(tensor, slot, true), true, is_storage};
}

}  // namespace ferrule
