#include "executor/vm/machine.h"

#include <pthread.h>

#include <algorithm>
#include <memory>

#include "executor/timed_calls.h"
#include "host/ffi_function.h"

namespace ferrule::vm {
namespace {

constexpr int kMaxCallDepth = 2000;
constexpr int kUncheckedDepth = 8;  // Finding the main thread's stack reads a file.

constinit thread_local Machine* current = nullptr;
constinit thread_local int depth = 0;

// Threads can have small stacks, so counting calls is not enough. On a fibre this finds no limit.
bool IsStackNearlyFull() {
  constexpr uintptr_t kKeptForKernels = 64 << 10;
  constinit thread_local void* lowest = nullptr;
  pthread_attr_t attributes;
  if (lowest == nullptr && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return here - reinterpret_cast<uintptr_t>(lowest) < kKeptForKernels;
}

// One call's registers.
class Frame {
 public:
  Frame(size_t count, PackedArgs args) : storage_(count) {
    if (depth == kMaxCallDepth)
      Throw(kRuntimeError, "calls nest past the limit of ", kMaxCallDepth);
    if (depth >= kUncheckedDepth && IsStackNearlyFull())
      Throw(kRuntimeError, "calls nest past the limit of this thread's stack, ", depth, " deep");
    std::ranges::uninitialized_value_construct(storage_.items);
    std::ranges::copy(args, storage_.items.begin());
    ++depth;
  }
  Frame(const Frame&) = delete;
  ~Frame() {
    --depth;
    std::ranges::destroy(storage_.items);
  }

  Any* registers() const { return storage_.items.data(); }

 private:
  Scratch<Any> storage_;
};

// It holds the code and not the machine, so it works after that is gone, and on any thread.
PackedFunc MakeClosure(const ObjectPtr<Code>& code, size_t function) {
  return [code, function](PackedArgs args, Any* result) {
    const bool is_inside = current != nullptr && &current->code() == code.get();
    *result =
        is_inside ? current->Call(function, args) : Machine(code).CallFromOutside(function, args);
  };
}

}  // namespace

Machine::Turn::Turn(Machine& machine, std::vector<KernelTime>* profile)
    : outer_(std::exchange(current, &machine)), use_(machine.pool_) {
  machine.profile_ = profile;
}

Machine::Turn::~Turn() { current = outer_; }

uint64_t Machine::Kept::CountReferences() const {
  uint64_t count = 0;
  for (const Any& value : values)
    count += value.is_object() ? value.payload<Object*>()->use_count() : 0;
  return count;
}

Machine::Machine(ObjectPtr<Code> code)
    : code_(std::move(code)), kept_(executable_.functions.size()) {
  for (const Function& function : executable_.functions) {
    const size_t index = functions_.size();
    functions_.emplace_back(function.kind == Function::kExternal ? code_->callees[index]
                                                                 : MakeClosure(code_, index));
  }
}

void Machine::Trim() {
  std::ranges::fill(kept_, Kept());
  pool_.Trim();
}

Any Machine::Call(size_t index, PackedArgs args) {
  const Function& function = executable_.functions[index];
  if (std::ssize(args) != function.arity) {
    Throw(kTypeError, Quote(function.name), " takes ", CountOf(function.arity, "argument"), " (",
          Join(function.parameters, Escape), ") but got ", args.size());
  }
  const Frame frame(function.registers, args);
  if (function.kind == Function::kBytecode) return RunRoutine(index, frame.registers());
  void* constants = const_cast<Any*>(code_->image->constants.data());
  TimeInto(profile_, function.name, [&] {
    code_->callees[index](static_cast<void*>(this), static_cast<void*>(frame.registers()),
                          constants, static_cast<void*>(functions_.data()));
  });
  return std::move(frame.registers()[function.arity]);
}

Any Machine::RunRoutine(size_t function, Any* registers) {
  const Routine& routine = code_->routines[function];
  const size_t most_operands = executable_.functions[function].most_operands;
  const Any* const constants = code_->image->constants.data();
  // They are taken for the call, so that a recursive one makes its own.
  Kept kept = std::exchange(kept_[function], {});
  if (kept.values.size() != routine.kept) {
    kept.values.resize(routine.kept);
    Interpret(routine.setup.data(), most_operands,
              {kept.values.data(), kept.values.data(), constants});
    kept.references = kept.CountReferences();
  }
  Any result =
      Interpret(routine.steps.data(), most_operands, {registers, kept.values.data(), constants});
  // A hand-written kernel may have held on to one, which the next call must then leave alone.
  if (kept.CountReferences() == kept.references) kept_[function] = std::move(kept);
  return result;
}

Any Machine::Interpret(const Instruction* code, size_t most_operands, Sources sources) {
  const Scratch<AnyView> args(most_operands);
  Any none;
  for (const Instruction* next = code;;) {
    const Instruction& instruction = *next++;
    if (instruction.opcode == Instruction::kCall) [[likely]] {
      Execute(instruction, sources, args.items.data());
      continue;
    }
    Any& value = instruction.reg != kVoidRegister ? sources.registers[instruction.reg] : none;
    if (instruction.opcode == Instruction::kReturn) return std::move(value);
    if (instruction.opcode == Instruction::kJump || value.As<int64_t>() == 0)
      next = code + instruction.target;
  }
}

[[gnu::always_inline]] inline void Machine::Execute(const Instruction& call, Sources sources,
                                                    AnyView* args) {
  const size_t count = call.operands.size();
  for (size_t i = 0; i < count; ++i) {
    const auto [kind, value] = call.operands[i];
    AnyView& argument = args[i];
    if (kind == Operand::kRegister) {
      argument = sources.registers[value];
    } else if (kind == Operand::kKept) {
      argument = sources.kept[value];
    } else if (kind == Operand::kConstant) {
      argument = sources.constants[value];
    } else if (kind == Operand::kImmediate) {
      argument = TypeTraits<int64_t>::Make(value);
    } else if (kind == Operand::kFunction) {
      argument = functions_[value];
    } else {
      argument = AnyView();
    }
  }
  const FunctionNode* callee = TypeTraits<PackedFunc>::GetNode(functions_[call.target]);
  Any result;
  const auto enter = [callee, args, count, &result] {
    callee->throwing_entry(callee, args, static_cast<int32_t>(count), &result);
  };
  if (profile_ == nullptr || executable_.functions[call.target].kind != Function::kExternal)
      [[likely]] {
    enter();
  } else {
    TimeInto(profile_, executable_.functions[call.target].name, enter);
  }
  if (call.reg != kVoidRegister) sources.registers[call.reg] = std::move(result);
}

bool Machine::IsConstant(const DLTensor& tensor) const {
  const NDArray& block = code_->image->bundle.constants();
  return block && Overlaps(tensor, block);
}

Any Machine::WithoutConstants(const Any& value) const {
  if (value.Is<NDArray>() && IsConstant(*value.As<DLTensor*>()))
    return PooledCopy(*value.As<DLTensor*>());
  if (value.type_index() != TypeIndex::kArray) return value;
  const std::span<const Any> items = TypeTraits<Array<Any>>::GetNode(value)->items();
  Array<Any> copy(PooledArray(items.size()));
  for (const Any& item : items) copy.push_back(WithoutConstants(item));
  return copy;
}

Any Machine::CallFromOutside(size_t function, PackedArgs args) {
  const Turn turn(*this);
  // A result may be a view of an argument, so borrowed tensors are copied too.
  const FfiArguments presented(args, FfiArguments::kOwnBorrowed);
  const Any result = Call(function, presented.get());
  presented.WriteBack();
  return WithoutConstants(result);
}

}  // namespace ferrule::vm
