#ifndef FERRULE_EXECUTOR_VM_MACHINE_H_
#define FERRULE_EXECUTOR_VM_MACHINE_H_

#include <vector>

#include "executor/vm/block_pool.h"
#include "executor/vm/code.h"
#include "ferrule/executor/executor.h"

namespace ferrule::vm {

// Runs the functions of one executable, for one caller at a time.
class Machine {
 public:
  // The machine is this thread's current one, and its pool is in use, while this lives.
  class Turn {
   public:
    explicit Turn(Machine& machine, std::vector<KernelTime>* profile = nullptr);
    Turn(const Turn&) = delete;
    ~Turn();

   private:
    Machine* outer_;
    BlockPool::Use use_;
  };

  explicit Machine(ObjectPtr<Code> code);

  const Code& code() const { return *code_; }
  void Trim();

  // These need a Turn. Tensors among the arguments have to suit tvm-ffi code.
  Any Call(size_t function, PackedArgs args);
  bool IsConstant(const DLTensor& tensor) const;

  // For callers outside the machine: takes any tensors, and gives none that is a constant.
  Any CallFromOutside(size_t function, PackedArgs args);

 private:
  // What a routine's setup made.
  struct Kept {
    uint64_t CountReferences() const;

    std::vector<Any> values;
    uint64_t references = 0;  // Theirs to each other, and this one's.
  };

  // Where operands are read from.
  struct Sources {
    Any* registers;
    const Any* kept;
    const Any* constants;
  };

  Any RunRoutine(size_t function, Any* registers);
  Any Interpret(const Instruction* code, size_t most_operands, Sources sources);
  void Execute(const Instruction& call, Sources sources, AnyView* args);
  Any WithoutConstants(const Any& value) const;

  ObjectPtr<Code> code_;
  const Executable& executable_ = code_->image->executable;
  std::vector<Any> functions_;  // Each as a value.
  BlockPool pool_;
  std::vector<Kept> kept_;  // By function.
  std::vector<KernelTime>* profile_ = nullptr;
};

}  // namespace ferrule::vm

#endif  // FERRULE_EXECUTOR_VM_MACHINE_H_
