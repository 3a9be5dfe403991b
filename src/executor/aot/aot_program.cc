#include "executor/aot/aot_program.h"

#include <algorithm>
#include <cstring>

#include "executor/aot/repeated_outputs.h"
#include "executor/factory_module.h"
#include "executor/timed_calls.h"
#include "ferrule/metadata/metadata_module.h"
#include "module/mapped_memory.h"

namespace ferrule {
namespace {

Metadata FindMetadata(const Module& code) {
  if (const PackedFunc get_metadata = code.GetFunction("get_metadata", true)) return get_metadata();
  const Module finder = CreateMetadataModule();
  finder.Import(code);
  return finder.GetFunction("get_metadata")();
}

NDArray BuildConstantPool(const Metadata& metadata) {
  std::vector<std::pair<size_t, Bytes>> constants;
  size_t size = 0;
  for (const ConstantInfo& constant : metadata->constant_pools()) {
    const auto& [offset, data] =
        constants.emplace_back(constant->byte_offset(), constant->record().data);
    size = std::max(size, offset + data.size());
  }
  if (constants.empty()) return nullptr;
  NDArray pool = NDArray::Empty({static_cast<int64_t>(size)}, DataType::UInt(8));
  for (const auto& [offset, data] : constants) CopyAndEvict(data, pool.data<char>() + offset);
  return pool;
}

class AotProgram final : public Program {
 public:
  AotProgram(const Module& code, const NamedTensors& parameters) {
    CheckSupported(code);
    metadata_ = FindMetadata(code);
    entry_ = code.RequireFunction(StrCat(metadata_->mod_name(), "___tvm_main__"));
    inputs_.set_names_are_sanitized();
    for (const TensorInfo& info : metadata_->inputs()) {
      Port port(info);
      const auto name = std::find(parameters.names.begin(), parameters.names.end(), port.name);
      if (name != parameters.names.end()) {
        const DLTensor weight = parameters.tensors[name - parameters.names.begin()].tensor();
        port.Check("parameter", weight);
        port.weight = NDArray::CopyOf(weight);
      }
      inputs_.Add(std::move(port));
    }
    for (const TensorInfo& info : metadata_->outputs()) outputs_.Add(Port(info));
    constant_pool_ = BuildConstantPool(metadata_);
  }

  std::unique_ptr<Runner> CreateRunner() const override {
    return std::make_unique<AotRunner>(*this);
  }

 private:
  class AotRunner final : public Runner {
   public:
    explicit AotRunner(const AotProgram& program)
        : first_output_(program.inputs_.size()), repeated_(program.outputs_) {
      for (const Ports* ports : {&program.inputs_, &program.outputs_}) {
        for (const Port& port : ports->all()) AddArgument(nullptr, port.shape, port.dtype);
      }
      // Each kind of pool is an argument only if the model has one.
      if (program.constant_pool_) pools_.push_back(program.constant_pool_);
      for (const TensorInfo& pool : program.metadata_->workspace_pools()) {
        pools_.push_back(NDArray::Empty(pool->shape(), pool->dtype()));
      }
      for (const NDArray& pool : pools_) AddArgument(pool.data(), pool.shape(), pool.dtype());

      std::vector<DLTensor*> pointers;
      for (DLTensor& argument : arguments_) pointers.push_back(&argument);
      calls_.Add(program.entry_, pointers);
    }

    void BindInput(size_t index, void* data) override { arguments_[index].data = data; }
    void BindOutput(size_t index, void* data) override {
      arguments_[first_output_ + index].data = data;
    }

    void Run(std::vector<KernelTime>* profile) override {
      repeated_.RunAndComplete(arguments_.data() + first_output_,
                               [&] { RunCalls(calls_, profile); });
    }

   private:
    void AddArgument(void* data, ShapeView shape, DataType dtype) {
      arguments_.push_back(CompactTensor(data, shape, ToClassic(dtype)));
    }

    size_t first_output_;
    RepeatedOutputs repeated_;
    std::vector<NDArray> pools_;
    std::vector<DLTensor> arguments_;
    CallList calls_;
  };

  PackedFunc entry_;
  NDArray constant_pool_;
};

}  // namespace

ObjectPtr<Program> MakeAotProgram(const Module& code, const NamedTensors& parameters) {
  return make_object<AotProgram>(code, parameters);
}

}  // namespace ferrule
