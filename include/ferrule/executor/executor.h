#ifndef FERRULE_EXECUTOR_EXECUTOR_H_
#define FERRULE_EXECUTOR_EXECUTOR_H_

#include <chrono>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ferrule/core/array.h"
#include "ferrule/device/ndarray.h"

namespace ferrule {

class Session;

// A tensor for one of a model's inputs or outputs. It borrows both the name and the tensor.
struct Argument {
  Argument(const NDArray& array) : tensor(&array.tensor()) {}
  Argument(const DLTensor& value) : tensor(&value) {}
  Argument(std::string_view port_name, const DLTensor& value) : name(port_name), tensor(&value) {}

  std::string_view name;  // If empty, the first place that no other argument has taken.
  const DLTensor* tensor;
};

// The arguments of one call: `{x, y}`, `{{"x", x}, {"y", y}}`, or a vector or Array of tensors.
class Arguments {
 public:
  Arguments() = default;
  Arguments(std::initializer_list<Argument> list) : named_(list.begin(), list.size()) {}
  Arguments(const std::vector<Argument>& list) : named_(list) {}
  Arguments(const std::vector<NDArray>& list) : arrays_(list) {}
  Arguments(const Array<NDArray>& list) : values_(list.get()->items()) {}

  Arguments(std::span<const Argument> list) : named_(list) {}
  Arguments(std::span<const DLTensor> list) : tensors_(list) {}

  size_t size() const { return named_.size() + tensors_.size() + arrays_.size() + values_.size(); }
  Argument operator[](size_t index) const {
    if (!named_.empty()) return named_[index];
    if (!tensors_.empty()) return tensors_[index];
    return arrays_.empty() ? *values_[index].As<DLTensor*>() : arrays_[index].tensor();
  }

 private:
  // At most one is in use.
  std::span<const Argument> named_;
  std::span<const DLTensor> tensors_;
  std::span<const NDArray> arrays_;
  std::span<const Any> values_;
};

struct KernelTime {
  std::string name;
  std::chrono::steady_clock::time_point start;
  std::chrono::steady_clock::duration duration;
};

// Runs one model. It owns the activations, so it serves one caller at a time; a second thread
// gets an error. Tensors are checked against the model's signature, and used where they lie if
// they are aligned and compact.
class FERRULE_API Executor {
 public:
  explicit Executor(std::unique_ptr<Session> session);
  Executor(Executor&& other) noexcept;
  Executor& operator=(Executor&& other) noexcept;
  ~Executor();

  // The results are the caller's: their memory is used again only once they have been released.
  Array<NDArray> Run(const Arguments& inputs);

  // Writes the results into `outputs`, which may overlap the inputs.
  void Run(const Arguments& inputs, const Arguments& outputs);

  // Runs once and times each call that the executor makes.
  std::vector<KernelTime> Profile(const Arguments& inputs);

  // Frees the memory that is kept only to speed up later runs, as after an unusually large input.
  void Trim();

 private:
  struct State;

  State& state();

  std::unique_ptr<State> state_;
};

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_EXECUTOR_H_
