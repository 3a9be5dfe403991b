#include "executor/vm/routine.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "host/ffi_function.h"

namespace ferrule::vm {
namespace {

// Code whose memory was not planned has a storage for every tensor, which the pool would recycle.
constexpr size_t kMostKeptStorages = 32;
constexpr int64_t kLargestKeptStorage = 64 << 10;

bool IsRegister(const Operand& operand) { return operand.kind == Operand::kRegister; }

bool IsJump(const Instruction& instruction) {
  return instruction.opcode == Instruction::kJump || instruction.opcode == Instruction::kBranch;
}

bool Calls(const Executable& executable, const Instruction& instruction, std::string_view name) {
  return instruction.opcode == Instruction::kCall &&
         executable.functions[instruction.target].kind == Function::kExternal &&
         executable.functions[instruction.target].name == name;
}

bool Clears(const Executable& executable, const Instruction& instruction) {
  return Calls(executable, instruction, "vm.builtin.null_value") && instruction.operands.empty();
}

bool MakesSmallStorage(const Executable& executable, const Instruction& call) {
  if (!Calls(executable, call, "vm.builtin.alloc_storage") || call.operands.size() < 2 ||
      call.operands[1].kind != Operand::kConstant || std::ranges::any_of(call.operands, IsRegister))
    return false;
  const Any& size = executable.constants[call.operands[1].value];
  return size.Is<Shape>() && size.As<Shape>().size() == 1 &&
         size.As<Shape>()[0] <= kLargestKeptStorage;
}

bool MakesFixedView(const Executable& executable, const Instruction& call) {
  return (Calls(executable, call, "vm.builtin.alloc_tensor") ||
          Calls(executable, call, "vm.builtin.reshape")) &&
         std::ranges::count_if(call.operands, IsRegister) == 1 && IsRegister(call.operands[0]);
}

// The registers whose values can be kept, in code with no jumps.
std::unordered_set<int64_t> FindKept(const Executable& executable, const Function& function,
                                     std::span<const Instruction> code,
                                     std::span<const PackedFunc> callees) {
  std::unordered_map<int64_t, int64_t> storage_of;  // Both are registers.
  std::unordered_set<int64_t> unfit_storages;
  std::unordered_map<int64_t, size_t> writes;
  size_t storages = 0;
  const auto rule_out = [&](int64_t reg) {
    if (storage_of.contains(reg)) unfit_storages.insert(storage_of[reg]);
  };
  for (const Instruction& step : code) {
    const bool is_new =
        step.reg != kVoidRegister && step.reg >= function.arity && ++writes[step.reg] == 1;
    if (is_new && MakesSmallStorage(executable, step) && ++storages <= kMostKeptStorages) {
      storage_of.emplace(step.reg, step.reg);
    } else if (is_new && MakesFixedView(executable, step) &&
               storage_of.contains(step.operands[0].value) && writes[step.operands[0].value] == 1) {
      storage_of.emplace(step.reg, storage_of[step.operands[0].value]);
    } else if (!Clears(executable, step)) {
      const bool is_kernel = step.opcode == Instruction::kCall && step.reg == kVoidRegister &&
                             executable.functions[step.target].kind == Function::kExternal &&
                             FfiFunction::From(callees[step.target]) != nullptr;
      rule_out(step.reg);  // It is returned or overwritten.
      for (const Operand& operand : step.operands) {
        if (!is_kernel && IsRegister(operand)) rule_out(operand.value);
      }
    }
  }
  std::unordered_set<int64_t> kept;
  for (const auto& [reg, storage] : storage_of) {
    if (!unfit_storages.contains(storage)) kept.insert(reg);
  }
  return kept;
}

}  // namespace

Routine Routine::Of(const Executable& executable, const Function& function,
                    std::span<const PackedFunc> callees) {
  const auto code =
      std::span(executable.instructions).subspan(function.first, function.end - function.first);
  const auto kept = std::ranges::any_of(code, IsJump)
                        ? std::unordered_set<int64_t>()
                        : FindKept(executable, function, code, callees);
  Routine routine;
  std::unordered_map<int64_t, int64_t> slots;  // By register, until it is cleared.
  for (Instruction step : code) {
    if (IsJump(step)) step.target -= function.first;
    for (Operand& operand : step.operands) {
      if (IsRegister(operand) && slots.contains(operand.value))
        operand = {Operand::kKept, slots[operand.value]};
    }
    if (!kept.contains(step.reg)) {
      routine.steps.push_back(std::move(step));
    } else if (Clears(executable, step)) {
      slots.erase(step.reg);
    } else {
      step.reg = slots[step.reg] = static_cast<int64_t>(routine.kept++);
      routine.setup.push_back(std::move(step));
    }
  }
  routine.setup.push_back({Instruction::kReturn});
  return routine;
}

}  // namespace ferrule::vm
