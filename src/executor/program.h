// The interface between a kind of model and everything that runs models.
#ifndef FERRULE_EXECUTOR_PROGRAM_H_
#define FERRULE_EXECUTOR_PROGRAM_H_

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "device/quantization.h"
#include "ferrule/core/function.h"
#include "ferrule/executor/executor.h"
#include "ferrule/memory/runtime_bundle.h"
#include "ferrule/metadata/metadata.h"

namespace ferrule {

// The function that runs an AOT-style model whose metadata has this `mod_name`.
inline std::string EntryName(std::string_view mod_name) {
  return StrCat(mod_name, "___tvm_main__");
}

// A module may export this to report memory that no bundle describes, as the Shape of its bytes of
// constants and of activations.
inline constexpr std::string_view kPrivateMemoryFunction = "get_private_memory";

// A packed function that copies the bytes of its first tensor to its last.
void CopyFirstToLast(PackedArgs args, Any* result);

// An input or output of a program.
struct Port {
  explicit Port(TensorInfo described);

  // Throws unless `tensor` has this shape, has this type or floats that convert to it, and has its
  // data on the CPU.
  void Check(std::string_view role, const DLTensor& tensor) const {
    if (!Takes(tensor.dtype) || shape != ShapeOf(tensor) || tensor.device.device_type != kDLCPU ||
        (tensor.data == nullptr && bytes != 0) || !is_fixed) [[unlikely]] {
      CheckClosely(role, tensor);
    }
  }
  bool Takes(DataType given) const {
    return given == dtype || (takes_floats && given == DataType::Float(32)) || dtype.bits == 0;
  }
  // Copies between two tensors that pass Check, converting if one of them is of floats.
  void Transfer(const DLTensor& from, const DLTensor& to) const;
  // "'image' (uint8[8, 8])".
  std::string Describe() const;

  TensorInfo info;
  std::string_view name;
  DataType dtype;
  ShapeView shape;
  bool is_fixed;
  size_t bytes;  // 0 unless it is fixed.
  Quantization quantization;
  bool takes_floats;
  NDArray weight;  // Set if this input is a weight, which all executors share.

 private:
  void CheckClosely(std::string_view role, const DLTensor& tensor) const;
};

// A program's inputs, or its outputs.
class Ports {
 public:
  explicit Ports(std::string_view role) : role_(role) {}

  void Add(Port port);
  // Makes `name` find the port at `index` too, unless that name is taken.
  void AddAlias(const std::string& name, size_t index) { by_name_.emplace(name, index); }
  // TVM's AOT compiler writes '_' for all but letters and digits; lookups then do the same.
  void set_names_are_sanitized() { sanitized_ = true; }

  std::string_view role() const { return role_; }
  const std::vector<Port>& all() const { return ports_; }
  const Port& operator[](size_t index) const { return ports_[index]; }
  size_t size() const { return ports_.size(); }
  // The indices of those that the caller supplies: all but the weights.
  const std::vector<size_t>& required() const { return required_; }

  // -1 if there is none.
  int64_t Find(std::string_view name) const;
  // From a name or an index; an error lists what there is.
  size_t Require(const AnyView& key) const;
  size_t Require(std::string_view name) const;
  std::string DescribeRequired() const;
  Array<TensorInfo> RequiredInfos() const;
  // A position in required().
  std::optional<size_t> FindRequired(std::string_view name) const;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::string_view role_;
  std::vector<Port> ports_;
  std::vector<size_t> required_;
  std::unordered_map<std::string, size_t, Hash, std::equal_to<>> by_name_;
  bool sanitized_ = false;
};

// One executor's private part of a program: its activations and prepared calls.
class Runner {
 public:
  virtual ~Runner() = default;

  // `data` is aligned and compact, and no output overlaps anything else.
  virtual void BindInput(size_t index, void* data) = 0;
  virtual void BindOutput(size_t index, void* data) = 0;
  // Appends to `profile` if that is not null.
  virtual void Run(std::vector<KernelTime>* profile) = 0;
};

class Program;

// A runner that makes its own results, whose shapes may depend on the inputs. With bound memory,
// which needs fixed shapes, it copies them there.
class ProducingRunner : public Runner {
 public:
  explicit ProducingRunner(const Program& program);

  // The inputs have been checked, but may have any alignment and strides.
  virtual Array<NDArray> Produce(std::span<const DLTensor* const> inputs,
                                 std::vector<KernelTime>* profile) = 0;

  // Frees the memory that it keeps for later runs.
  virtual void Trim() = 0;

  void BindInput(size_t index, void* data) final { inputs_[index].data = data; }
  void BindOutput(size_t index, void* data) final { outputs_[index].data = data; }
  void Run(std::vector<KernelTime>* profile) final;

 private:
  std::vector<DLTensor> inputs_;
  std::vector<const DLTensor*> input_pointers_;
  std::vector<DLTensor> outputs_;
};

// The immutable part of a model, checked and planned at load and shared by its executors.
class Program : public Object {
 public:
  FERRULE_OBJECT(Program, Object, "ferrule.Program");

  virtual ~Program() = default;

  // The runner may refer to this program, which must outlive it.
  virtual std::unique_ptr<Runner> CreateRunner() const = 0;
  std::unique_ptr<Runner> CreateRunnerWithWeights() const;

  const Metadata& metadata() const { return metadata_; }
  const Ports& inputs() const { return inputs_; }
  const Ports& outputs() const { return outputs_; }

  const RuntimeBundle& bundle() const { return bundle_; }
  // If not, an output whose type is unknown may turn out to be several.
  bool knows_output_count() const { return knows_output_count_; }

  // Why it can be described but not run, or nothing.
  const std::string& unsupported_reason() const { return unsupported_reason_; }

 protected:
  // Makes a port for each of its inputs and outputs.
  void AdoptMetadata(Metadata metadata);

  Metadata metadata_;
  RuntimeBundle bundle_;
  std::string unsupported_reason_;
  bool knows_output_count_ = true;
  Ports inputs_{"input"};
  Ports outputs_{"output"};
};

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_PROGRAM_H_
