// A Relax executable as TVM stores it, with every index checked.
#ifndef FERRULE_EXECUTOR_VM_BYTECODE_H_
#define FERRULE_EXECUTOR_VM_BYTECODE_H_

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "ferrule/core/array.h"
#include "ferrule/module/tensor_record.h"

namespace ferrule::vm {

// A register that reads as none and discards what is written. To TVM the next one is a pointer to
// the machine; here it is the same, so that bytecode can hand no function a pointer.
inline constexpr int64_t kVoidRegister = int64_t{1} << 54;

struct Operand {
  // Files have only the first four.
  enum Kind : uint8_t { kRegister, kImmediate, kConstant, kFunction, kNone, kKept } kind;
  int64_t value;
};

struct Instruction {
  enum Opcode : uint8_t { kCall = 1, kReturn, kJump, kBranch } opcode;
  int64_t reg = kVoidRegister;  // A call's destination, or what is returned or tested.
  int64_t target = 0;           // A function, or the instruction to go to.
  std::vector<Operand> operands;
};

struct Function {
  enum Kind : int32_t { kExternal, kBytecode, kCompiled };

  int32_t kind;
  std::string name;
  int64_t first;  // Instructions.
  int64_t end;
  int64_t arity;
  int64_t registers;
  std::vector<std::string> parameters;
  size_t most_operands = 0;  // In any of its calls.
};

struct Executable {
  static Executable Read(BinaryReader& reader);
  void Write(BinaryWriter& writer) const;

  // The position of a function that the executable defines, or -1.
  int64_t Find(std::string_view name) const;
  Array<String> FunctionNames() const;

  std::vector<Function> functions;
  std::vector<Any> constants;  // None for a tensor.
  std::map<size_t, TensorRecord> tensors;
  std::vector<int64_t> offsets;
  std::vector<int64_t> words;
  std::vector<Instruction> instructions;  // Decoded from those two.
};

}  // namespace ferrule::vm

#endif  // FERRULE_EXECUTOR_VM_BYTECODE_H_
