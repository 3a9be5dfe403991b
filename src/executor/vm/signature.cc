#include "executor/vm/signature.h"

#include <algorithm>
#include <unordered_map>

namespace ferrule::vm {
namespace {

using Type = ValueType::Shared;

constexpr size_t kLargestTuple = 4096;
constexpr size_t kDeepestCall = 32;

Type Make(ValueType type = {}) { return std::make_shared<const ValueType>(std::move(type)); }

bool AreSame(const Type& a, const Type& b) {
  return a == b || (a->kind == b->kind && a->dtype == b->dtype && a->extents == b->extents &&
                    std::ranges::equal(a->items, b->items, AreSame));
}

// The compiler checks a result only if it has symbolic sizes. Otherwise the result is found by
// following the built-ins that make it.
class Tracer {
 public:
  explicit Tracer(const Executable& executable) : executable_(executable) {
    for (const Any& constant : executable.constants) {
      if (const auto note =
              constant.is_string() ? Annotation::Parse(constant.text()) : std::nullopt)
        notes_.emplace(StrCat(note->function, " ", note->place), note->type);
    }
  }

  const Signature& Trace(size_t index, size_t depth) {
    const auto [entry, is_new] = known_.emplace(index, Signature{{}, unknown_});
    Signature& signature = entry->second;
    const Function& function = executable_.functions[index];
    if (!is_new || depth == kDeepestCall) return signature;
    Registers registers;
    // A function that is called from another may have any arity, but only the first is listed.
    for (int64_t i = 0; i < function.arity && (depth == 0 || i < std::ssize(function.parameters));
         ++i)
      registers[i] = signature.parameters.emplace_back(Noted(function, StrCat("param[", i, "]")));
    const Type traced = function.kind == Function::kBytecode
                            ? Follow(function, registers, signature, depth)
                            : unknown_;
    const Type noted = Noted(function, "return");
    signature.result = noted->kind != ValueType::kUnknown ? noted : traced;
    return signature;
  }

 private:
  using Registers = std::unordered_map<int64_t, Type>;

  Type Noted(const Function& function, std::string_view place) const {
    const auto found = notes_.find(StrCat(function.name, " ", place));
    return found != notes_.end() ? ValueType::Parse(found->second) : unknown_;
  }

  // Branches are not told apart, so what they set differently is unknown.
  void Merge(Type& known, const Type& other) const {
    known = !known || AreSame(known, other) ? other : unknown_;
  }

  Type Follow(const Function& function, Registers& registers, Signature& signature, size_t depth) {
    Type result;
    for (int64_t i = function.first; i < function.end; ++i) {
      const Instruction& instruction = executable_.instructions[i];
      if (instruction.opcode == Instruction::kReturn) {
        Merge(result, TypeOf({Operand::kRegister, instruction.reg}, registers));
      } else if (instruction.opcode != Instruction::kCall) {
        if (instruction.target <= i) return unknown_;
      } else if (const Type made = Call(instruction, registers, signature, depth)) {
        Merge(registers[instruction.reg], made);
      }
    }
    return result ? result : unknown_;
  }

  Type TypeOf(const Operand& operand, const Registers& registers) const {
    if (operand.kind == Operand::kRegister) {
      const auto found = registers.find(operand.value);
      return found != registers.end() && operand.value != kVoidRegister ? found->second : unknown_;
    }
    if (operand.kind != Operand::kConstant) return unknown_;
    if (const auto found = executable_.tensors.find(operand.value);
        found != executable_.tensors.end())
      return Make({ValueType::kTensor, found->second.dtype, found->second.shape});
    const Any& constant = executable_.constants[operand.value];
    if (constant.type_index() == TypeIndex::kDataType)
      return Make({ValueType::kOther, constant.As<DataType>()});
    if (!constant.Is<Shape>() || constant.As<Shape>().size() > kMaxRank) return unknown_;
    const Shape shape = constant;
    return Make({ValueType::kShape, {}, std::vector(shape.begin(), shape.end())});
  }

  // Null if it only releases a register.
  Type Call(const Instruction& call, const Registers& registers, Signature& signature,
            size_t depth) {
    const Function& callee = executable_.functions[call.target];
    if (callee.kind != Function::kExternal) return Trace(call.target, depth + 1).result;
    if (!callee.name.starts_with("vm.builtin.")) return unknown_;
    const std::string_view name = std::string_view(callee.name).substr(callee.name.rfind('.') + 1);
    const auto argument = [&](size_t i) {
      return i < call.operands.size() ? TypeOf(call.operands[i], registers) : unknown_;
    };
    if (name == "null_value") return nullptr;
    if (name == "copy" || name == "ensure_zero_offset" || name == "to_device") return argument(0);
    if (name == "alloc_tensor")
      return Make({ValueType::kTensor, argument(3)->dtype, argument(2)->extents});
    if (name == "reshape")
      return Make({ValueType::kTensor, argument(0)->dtype, argument(1)->extents});
    if (name == "shape_of") return Make({ValueType::kShape, {}, argument(0)->extents});
    if (name == "make_tuple") return Tuple(call, registers);
    if (name == "tuple_getitem" && call.operands.size() == 2 &&
        call.operands[1].kind == Operand::kImmediate) {
      const Type tuple = argument(0);
      if (static_cast<size_t>(call.operands[1].value) < tuple->items.size())
        return tuple->items[call.operands[1].value];
    }
    if (const Type shape = argument(1);
        name == "alloc_storage" && shape->extents && !std::ranges::count(*shape->extents, -1))
      signature.storage_bytes =
          std::min(signature.storage_bytes + ByteSize(*shape->extents, argument(3)->dtype),
                   kMaxTensorBytes / 4);
    return unknown_;
  }

  Type Tuple(const Instruction& call, const Registers& registers) const {
    ValueType tuple = {ValueType::kTuple};
    for (const Operand& operand : call.operands)
      tuple.size += tuple.items.emplace_back(TypeOf(operand, registers))->size;
    return tuple.size <= kLargestTuple ? Make(std::move(tuple)) : unknown_;
  }

  const Executable& executable_;
  const Type unknown_ = Make();
  std::unordered_map<std::string, std::string_view> notes_;
  std::map<size_t, Signature> known_;
};

}  // namespace

Signature Signature::Of(const Executable& executable, size_t function) {
  return Tracer(executable).Trace(function, 0);
}

}  // namespace ferrule::vm
