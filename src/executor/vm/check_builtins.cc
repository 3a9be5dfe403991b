// The built-ins with which a function checks its arguments and binds its symbolic sizes.
#include "executor/vm/builtin_arguments.h"
#include "executor/vm/signature.h"
#include "executor/vm/vm_builtins.h"
#include "ferrule/core/array.h"

namespace ferrule::vm {
namespace {

// `why` is the compiler's note of what is being checked, or none.
[[noreturn]] void Refuse(std::string_view kind, const AnyView& why, std::string_view problem) {
  const std::optional<Annotation> note =
      why.is_string() ? Annotation::Parse(why.text()) : std::nullopt;
  if (!note) Throw(kind, why.is_string() ? Escape(why.text()) + ": " : "", problem);
  Throw(kind, note->parameter.empty() ? "a value" : Quote(note->parameter), " of ",
        Quote(note->function), " must be ", Escape(note->type), ": ", problem);
}

std::string Got(const AnyView& value) {
  if (value.Is<DLTensor*>()) return "got " + DescribeTensor(*value.As<DLTensor*>());
  return "got " +
         (value.Is<Shape>() ? "the shape " + ToString(ExtentsOf(value)) : value.Describe());
}

// The arguments are the value, its rank or -1, perhaps its dtype, and the note.
void CheckTensor(PackedArgs args, Any* /*result*/) {
  const AnyView& why = args[args.size() > 3 ? 3 : 2];
  if (!args[0].Is<DLTensor*>()) Refuse(kTypeError, why, Got(args[0]));
  const DLTensor& tensor = *args[0].As<DLTensor*>();
  const DataType dtype =
      args.size() > 3 && !args[2].is_none() ? args[2].As<DataType>() : DataType();
  if (dtype.bits != 0 && dtype != tensor.dtype) Refuse(kTypeError, why, Got(args[0]));
  if (const int rank = args[1]; rank != -1 && rank != tensor.ndim)
    Refuse(kValueError, why, Got(args[0]));
}

// What `size` had to be, if it is something else.
std::optional<int64_t> Match(int64_t size, const AnyView& heap, int64_t code, int64_t operand) {
  enum : uint8_t { kEquals, kStore, kSkip, kEqualsStored };
  if (code == kStore) HeapSlot(heap, operand) = size;
  if (code == kStore || code == kSkip) return std::nullopt;
  if (code != kEquals && code != kEqualsStored)
    Throw(kValueError, "the bytecode is corrupt: no match has code ", code);
  const int64_t wanted = code == kEquals ? operand : HeapSlot(heap, operand);
  return wanted != size ? std::optional(wanted) : std::nullopt;
}

// The arguments are the value, the heap, the rank, a code and an operand for each axis, and the
// note.
void MatchShape(PackedArgs args, Any* /*result*/) {
  const ShapeView shape = ExtentsOf(args[0]);
  const AnyView& why = args[args.size() - 1];
  if (shape.size() != args[2].As<size_t>()) Refuse(kValueError, why, Got(args[0]));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (const auto wanted = Match(shape[axis], args[1], args[3 + 2 * axis], args[4 + 2 * axis]))
      Refuse(kValueError, why, StrCat(Got(args[0]), ", whose axis ", axis, " should be ", *wanted));
  }
}

void MatchScalar(int64_t value, AnyView heap, int64_t code, int64_t operand, AnyView why) {
  if (const auto wanted = Match(value, heap, code, operand))
    Refuse(kValueError, why, StrCat("got ", value, ", which should be ", *wanted));
}

void CheckShape(AnyView value, int64_t rank, AnyView why) {
  if (!value.Is<Shape>()) Refuse(kTypeError, why, Got(value));
  if (rank != -1 && rank != std::ssize(ExtentsOf(value))) Refuse(kValueError, why, Got(value));
}

void CheckScalar(AnyView value, DataType dtype, AnyView why) {
  const bool is_real = dtype.code == DataType::kFloat || dtype.code == DataType::kBFloat;
  if (dtype.code == DataType::kHandle ? !value.Is<void*>()
      : is_real                       ? !value.Is<double>()
                                      : !value.Is<int64_t>())
    Refuse(kTypeError, why, Got(value));
}

void CheckTuple(AnyView value, size_t size, AnyView why) {
  if (value.type_index() != TypeIndex::kArray) Refuse(kTypeError, why, Got(value));
  const size_t given = TypeTraits<Array<Any>>::GetNode(value)->items().size();
  if (given != size) Refuse(kValueError, why, "got " + CountOf(given, "item"));
}

template <typename T>
void CheckIs(AnyView value, AnyView why) {
  if (!value.Is<T>()) Refuse(kTypeError, why, Got(value));
}

}  // namespace

void ListCheckBuiltins(const AddBuiltin& add) {
  add("vm.builtin.check_func_info", &CheckIs<PackedFunc>);
  add("vm.builtin.check_prim_value_info", &CheckScalar);
  add("vm.builtin.check_shape_info", &CheckShape);
  add("vm.builtin.check_string_info", &CheckIs<String>);
  add("vm.builtin.check_tensor_info", &CheckTensor);
  add("vm.builtin.check_tuple_info", &CheckTuple);
  add("vm.builtin.match_prim_value", &MatchScalar);
  add("vm.builtin.match_shape", &MatchShape);
}

}  // namespace ferrule::vm
