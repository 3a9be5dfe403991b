#include "executor/vm/bytecode.h"

#include <algorithm>

#include "ferrule/core/array.h"

namespace ferrule::vm {
namespace {

constexpr uint64_t kFirstMagic = 0xD225DE2F4214151D;
constexpr uint64_t kSecondMagic = 0xD225DE2F4214151E;  // It adds memory scopes.
constexpr std::string_view kVersion = "0.14";
constexpr int64_t kMaxRegisters = 1 << 20;

int64_t Below(int64_t index, size_t count, std::string_view what) {
  if (static_cast<size_t>(index) >= count)
    Throw(kValueError, "it uses ", what, " ", index, " of ", count);
  return index;
}

void ReadConstant(BinaryReader& reader, Executable& executable) {
  Any& value = executable.constants.emplace_back();
  switch (const auto tag = reader.Read<int32_t>()) {
    case TypeIndex::kNDArray:
      executable.tensors[executable.constants.size() - 1] = TensorRecord::Read(reader);
      break;
    case TypeIndex::kDataType:
      value = reader.Read<DLDataType>();
      break;
    case TypeIndex::kShape:
      value = Shape(reader.ReadVector<int64_t>());
      break;
    case TypeIndex::kString:
      value = String(reader.ReadSizedBytes().view());
      break;
    case TypeIndex::kInt:
    case TypeIndex::kFloat:
      value = AnyView::FromPayload(tag, reader.Read<uint64_t>());
      break;
    default:
      Throw(kValueError, "constant ", executable.constants.size() - 1, " has the unknown tag ",
            tag);
  }
}

void WriteConstant(const Any& value, BinaryWriter& writer) {
  writer.Write(value.type_index());
  if (value.is_string()) return writer.WriteString(value.text());
  if (value.Is<Shape>()) return writer.WriteVector(value.As<Shape>());
  value.type_index() == TypeIndex::kDataType ? writer.Write(value.payload<DLDataType>())
                                             : writer.Write(value.payload<uint64_t>());
}

// Decodes the instruction at `position`, which belongs to `function`.
class Decoder {
 public:
  Decoder(const Executable& executable, const Function& function, int64_t position)
      : executable_(executable),
        function_(function),
        position_(position),
        at_(executable.offsets[position]),
        end_(position + 1 < std::ssize(executable.offsets) ? executable.offsets[position + 1]
                                                           : std::ssize(executable.words)) {}

  Instruction Decode() {
    switch (const int64_t opcode = Next()) {
      case Instruction::kCall:
        return DecodeCall();
      case Instruction::kReturn:
        return {Instruction::kReturn, Register(Next())};
      case Instruction::kJump:
        return {Instruction::kJump, kVoidRegister, Target(Next())};
      case Instruction::kBranch:
        return {Instruction::kBranch, Register(Next()), Target(Next())};
      default:
        Throw(kValueError, "it has the unknown opcode ", opcode);
    }
  }

 private:
  int64_t Next() {
    if (at_ == end_) Throw(kValueError, "it is cut short");
    return executable_.words[at_++];
  }

  int64_t Register(int64_t index) const {
    const bool is_special = index == kVoidRegister || index == kVoidRegister + 1;
    return is_special ? kVoidRegister : Below(index, function_.registers, "register");
  }

  int64_t Target(int64_t distance) const {
    if (distance < function_.first - position_ || distance >= function_.end - position_)
      Throw(kValueError, "it jumps out of its function");
    return position_ + distance;
  }

  Instruction DecodeCall() {
    Instruction call = {Instruction::kCall, Register(Next()),
                        Below(Next(), executable_.functions.size(), "function")};
    const int64_t count = Next();
    const Function& callee = executable_.functions[call.target];
    if (count < 0 || (callee.kind != Function::kExternal && count != callee.arity))
      Throw(kValueError, "it gives ", Quote(callee.name), " ", count, " arguments");
    while (std::ssize(call.operands) < count) call.operands.push_back(DecodeOperand(Next()));
    return call;
  }

  Operand DecodeOperand(int64_t word) const {
    const int64_t value = word << 8 >> 8;
    switch (word >> 56) {
      case Operand::kRegister:
        return {Register(value) == kVoidRegister ? Operand::kNone : Operand::kRegister,
                Register(value)};
      case Operand::kImmediate:
        return {Operand::kImmediate, value};
      case Operand::kConstant:
        return {Operand::kConstant, Below(value, executable_.constants.size(), "constant")};
      case Operand::kFunction:
        return {Operand::kFunction, Below(value, executable_.functions.size(), "function")};
      default:
        Throw(kValueError, "it has an operand of the unknown kind ", word >> 56);
    }
  }

  const Executable& executable_;
  const Function& function_;
  int64_t position_;
  int64_t at_;
  int64_t end_;
};

void DecodeFunction(Function& function, Executable& executable, std::vector<bool>& taken) {
  if (function.kind == Function::kExternal) return;
  if (function.kind != Function::kBytecode && function.kind != Function::kCompiled)
    Throw(kValueError, "it has the unknown kind ", function.kind);
  // Compiled code leaves its result in the register after the arguments.
  const int64_t spare = function.kind == Function::kCompiled ? 1 : 0;
  if (function.registers < spare || function.registers > kMaxRegisters || function.arity < 0 ||
      function.arity > function.registers - spare) {
    Throw(kValueError, "it has ", function.arity, " parameters and ", function.registers,
          " registers; the limit is ", kMaxRegisters);
  }
  if (function.kind == Function::kCompiled) return;
  if (function.first < 0 || function.first >= function.end || function.end > std::ssize(taken))
    Throw(kValueError, "its instructions lie outside the code");
  for (int64_t i = function.first; i < function.end; ++i) {
    if (taken[i]) Throw(kValueError, "it shares instructions with another");
    taken[i] = true;
    executable.instructions[i] =
        InContext([&] { return Decoder(executable, function, i).Decode(); },
                  [&] { return StrCat("instruction ", i); });
    function.most_operands =
        std::max(function.most_operands, executable.instructions[i].operands.size());
  }
  const Instruction::Opcode last = executable.instructions[function.end - 1].opcode;
  if (last != Instruction::kReturn && last != Instruction::kJump)
    Throw(kValueError, "it runs past its end");
}

}  // namespace

Executable Executable::Read(BinaryReader& reader) {
  const auto magic = reader.Read<uint64_t>();
  if (magic != kFirstMagic && magic != kSecondMagic)
    Throw(kValueError, "the magic number is wrong; Relax models need TVM 0.22 or later");
  if (const std::string version = reader.ReadString(); version != kVersion)
    Throw(kNotImplementedError, "the bytecode has version ", Quote(version), ", not ", kVersion);

  Executable executable;
  executable.functions = reader.ReadVector([&] {
    return Function{reader.Read<int32_t>(), reader.ReadString(),    reader.Read<int64_t>(),
                    reader.Read<int64_t>(), reader.Read<int64_t>(), reader.Read<int64_t>(),
                    reader.ReadStrings()};
  });
  // Scopes say where a constant goes on a GPU.
  if (magic == kSecondMagic)
    reader.ReadVector([&] { return reader.Read<int64_t>(), reader.ReadString(); });
  for (auto count = reader.Read<uint64_t>(); count > 0; --count) ReadConstant(reader, executable);
  executable.offsets = reader.ReadVector<int64_t>();
  executable.words = reader.ReadVector<int64_t>();

  const std::vector<int64_t>& offsets = executable.offsets;
  if (!offsets.empty() && (offsets.front() < 0 || offsets.back() > std::ssize(executable.words) ||
                           !std::ranges::is_sorted(offsets))) {
    Throw(kValueError, "the bytecode is corrupt: its instructions' offsets are out of order");
  }
  executable.instructions.resize(offsets.size());
  std::vector<bool> taken(offsets.size());
  for (Function& function : executable.functions) {
    InContext([&] { DecodeFunction(function, executable, taken); },
              [&] { return "the bytecode of " + Quote(function.name) + " is corrupt"; });
  }
  return executable;
}

void Executable::Write(BinaryWriter& writer) const {
  writer.Write(kFirstMagic);
  writer.WriteString(kVersion);
  writer.WriteVector(functions, [&](const Function& function) {
    writer.Write(function.kind);
    writer.WriteString(function.name);
    writer.Write(std::array{function.first, function.end, function.arity, function.registers});
    writer.WriteStrings(function.parameters);
  });
  writer.WriteVector(constants, [&](const Any& value) {
    if (!value.is_none()) return WriteConstant(value, writer);
    writer.Write<int32_t>(TypeIndex::kNDArray);
    tensors.at(&value - constants.data()).Write(writer);
  });
  writer.WriteVector(offsets);
  writer.WriteVector(words);
}

int64_t Executable::Find(std::string_view name) const {
  const auto found = std::ranges::find_if(functions, [&](const Function& function) {
    return function.kind != Function::kExternal && function.name == name;
  });
  return found != functions.end() ? found - functions.begin() : -1;
}

Array<String> Executable::FunctionNames() const {
  Array<String> names;
  for (const Function& function : functions) {
    if (function.kind != Function::kExternal) names.push_back(function.name);
  }
  return names;
}

}  // namespace ferrule::vm
