#ifndef FERRULE_EXECUTOR_SESSION_H_
#define FERRULE_EXECUTOR_SESSION_H_

#include <atomic>
#include <memory>
#include <vector>

#include "executor/program.h"

namespace ferrule {

// Runs a program on callers' tensors: checks them, and copies those that kernels cannot use as
// they are. Both Executor and TVM's function table are built on it.
class Session {
 public:
  // Sole use of the session, for as long as it lives.
  class Turn {
   public:
    explicit Turn(Session& session) : busy_(session.busy_) {
      if (busy_.exchange(true, std::memory_order_acquire)) {
        Throw(kRuntimeError, "this executor is already in use; create one for each thread");
      }
    }
    Turn(const Turn&) = delete;
    ~Turn() { busy_.store(false, std::memory_order_release); }

   private:
    std::atomic<bool>& busy_;
  };

  Session(ObjectPtr<Program> program, int max_threads);

  const Program& program() const { return *program_; }

  // The tensor for each port, already checked; null if there is none yet. A weight's entry is
  // read only by BindWeight.
  std::vector<const DLTensor*> inputs;
  std::vector<const DLTensor*> outputs;

  // Gives this session its own value for a weight. `weight` must be kernel-ready and outlive it.
  void BindWeight(size_t index, const NDArray& weight) { runner_->BindInput(index, weight.data()); }

  // `outputs_are_private` promises that they are kernel-ready and overlap nothing.
  void Run(bool outputs_are_private, std::vector<KernelTime>* profile = nullptr);

  // Null unless the program makes its own results, which Produce gives.
  ProducingRunner* producer() const { return producer_; }
  Array<NDArray> Produce(std::vector<KernelTime>* profile = nullptr);

  // Copies those into `outputs`, or changes nothing if one does not fit.
  void Deliver(const Array<NDArray>& results);

  // Frees the memory that is kept only to speed up later runs.
  void Trim();

 private:
  bool OverlapsEarlierOutput(size_t output) const;
  bool IsUsableInPlace(size_t output) const;

  ObjectPtr<Program> program_;
  std::unique_ptr<Runner> runner_;
  ProducingRunner* producer_ = dynamic_cast<ProducingRunner*>(runner_.get());
  int max_threads_;
  // Made when first needed.
  std::vector<NDArray> staged_inputs_;
  std::vector<NDArray> staged_outputs_;
  std::vector<size_t> to_copy_out_;
  std::atomic<bool> busy_ = false;
};

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_SESSION_H_
