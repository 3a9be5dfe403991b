#include "ferrule/npu/npu_module.h"

#include <list>
#include <numeric>

#include "core/runtime_lock.h"
#include "executor/program.h"
#include "ferrule/core/registry.h"
#include "metadata/metadata_builder.h"
#include "module/builtin_loader.h"
#include "npu/npu_builtins.h"

namespace ferrule {
namespace {

constexpr uint32_t kBinaryVersion = 1;

Metadata DescribeForExecutors(const NpuModel& model) {
  MetadataBuilder builder(model.name);
  const auto add = [&](MetadataBuilder::Role role, const NpuTensorInfos& tensors) {
    for (const NpuTensorInfo& t : tensors)
      builder.AddTensor(role, t->name(), t->dtype(), t->shape(), t->scale(), t->zero_point(),
                        t->layout());
  };
  add(MetadataBuilder::kInput, model.metadata->inputs());
  add(MetadataBuilder::kOutput, model.metadata->outputs());
  return builder.Finish();
}

class NpuModuleNode final : public ModuleNode {
 public:
  explicit NpuModuleNode(NpuModel model)
      : model_(std::move(model)), metadata_(DescribeForExecutors(model_)) {
    for (const TensorInfos& tensors : {metadata_->inputs(), metadata_->outputs()}) {
      for (const TensorInfo& info : tensors) ports_.emplace_back(info);
    }
    const PackedFunc driver = Registry::Find("npu.driver." + model_.driver);
    if (!driver) return;
    program_ = driver(model_.metadata, model_.program, model_.weights).As<NpuProgram>();
    weights_ = SegmentTable::LoadWeights(model_.metadata, model_.weights, program_->device());
  }

  const char* type_key() const override { return "npu"; }
  int GetPropertyMask() const override {
    return ModuleProperty::kBinarySerializable | ModuleProperty::kRunnable;
  }

  std::string UnsupportedReason() const override {
    return program_ ? "" : "no NPU driver is registered as " + Quote("npu.driver." + model_.driver);
  }

  Array<String> ListFunctions() override {
    Array<String> names = ModuleNode::ListFunctions();
    names.push_back(model_.name);
    names.push_back(EntryName(model_.name));
    return names;
  }

  void SaveToBinary(dmlc::Stream* stream) override {
    BinaryWriter writer(stream);
    const auto write_tensor = [&](const NpuTensorInfo& tensor) {
      writer.WriteString(tensor->name());
      writer.Write<DLDataType>(tensor->dtype());
      writer.WriteVector(tensor->shape());
      writer.Write(tensor->segment());
      writer.Write(tensor->offset());
      writer.Write(tensor->scale());
      writer.Write(tensor->zero_point());
      writer.WriteString(tensor->layout());
    };
    writer.Write(kBinaryVersion);
    writer.WriteVector(model_.metadata->segment_sizes());
    writer.Write(model_.metadata->weight_segment());
    writer.WriteVector(model_.metadata->inputs(), write_tensor);
    writer.WriteVector(model_.metadata->outputs(), write_tensor);
    writer.WriteBlock(model_.program);

    writer.WriteBlock(model_.weights);
    writer.WriteString(model_.driver);
    writer.WriteString(model_.name);
  }

 protected:
  std::span<const ModuleFunction> functions() const override {
    static constexpr ModuleFunction kTable[] = {
        Method<&NpuModuleNode::GetCMetadata>("get_c_metadata"),
        Method<&NpuModuleNode::GetNpuMetadata>("get_npu_metadata"),
        Method<&NpuModuleNode::GetPrivateMemory>(kPrivateMemoryFunction),
    };
    return kTable;
  }

  PackedFunc FindFunction(std::string_view name) override {
    if (name != model_.name && name != EntryName(model_.name))
      return ModuleNode::FindFunction(name);
    return Method<&NpuModuleNode::Run>(name).bind(this, model_.name);
  }

 private:
  // A table for as long as it lives. They are kept, so there are only as many as ever ran at once.
  class Lease {
   public:
    explicit Lease(NpuModuleNode& module) : module_(module) {
      auto lock = LockRuntime();
      if (!module.idle_.empty()) held_.splice(held_.end(), module.idle_, module.idle_.begin());
      lock.unlock();
      if (held_.empty()) held_.emplace_back(module.model_.metadata, module.weights_);
    }
    ~Lease() {
      const auto lock = LockRuntime();
      module_.idle_.splice(module_.idle_.begin(), held_);
    }

    const SegmentTable& table() const { return held_.front(); }

   private:
    NpuModuleNode& module_;
    std::list<SegmentTable> held_;
  };

  void* GetCMetadata() const { return const_cast<TVMMetadata*>(metadata_->raw()); }
  NpuMetadata GetNpuMetadata() const { return model_.metadata; }

  Shape GetPrivateMemory() const {
    const auto sizes = model_.metadata->segment_sizes();
    const int64_t weights = sizes[model_.metadata->weight_segment()];
    return {weights, std::accumulate(sizes.begin(), sizes.end(), -weights)};
  }

  void Run(PackedArgs args, Any* /*result*/) {
    if (!program_) Throw(kNotImplementedError, UnsupportedReason());
    const auto inputs = static_cast<size_t>(metadata_->raw()->num_inputs);
    if (args.size() != ports_.size()) {
      Throw(kTypeError, Quote(model_.name), " takes ", CountOf(inputs, "input"), " and ",
            CountOf(ports_.size() - inputs, "output"), " but got ",
            CountOf(args.size(), "argument"));
    }
    for (size_t i = 0; i < args.size(); ++i)
      ports_[i].Check(i < inputs ? "input" : "output", *args[i].As<DLTensor*>());
    const Lease lease(*this);
    for (size_t i = 0; i < inputs; ++i)
      ports_[i].Transfer(*args[i].As<DLTensor*>(), lease.table().input(i));
    program_->Run(lease.table());
    for (size_t i = inputs; i < args.size(); ++i)
      ports_[i].Transfer(lease.table().output(i - inputs), *args[i].As<DLTensor*>());
  }

  NpuModel model_;
  Metadata metadata_;
  std::vector<Port> ports_;  // The inputs, then the outputs.
  NpuProgram program_;       // Null if there is no driver.
  NDArray weights_;
  std::list<SegmentTable> idle_;  // Guarded by the runtime lock, which survives a fork.
};

Module ReadNpuModule(BinaryReader& reader) {
  if (const auto version = reader.Read<uint32_t>(); version != kBinaryVersion) {
    Throw(kNotImplementedError, "the module has version ", version, "; this release reads version ",
          kBinaryVersion);
  }
  const auto read_tensor = [&] {
    return NpuDescription::Tensor{reader.ReadString(),          reader.Read<DLDataType>(),
                                  reader.ReadVector<int64_t>(), reader.Read<int64_t>(),
                                  reader.Read<int64_t>(),       reader.Read<double>(),
                                  reader.Read<int64_t>(),       reader.ReadString()};
  };
  const NpuDescription description = {reader.ReadVector<int64_t>(), reader.Read<int64_t>(),
                                      reader.ReadVector(read_tensor),
                                      reader.ReadVector(read_tensor)};
  return CreateNpuModule({description.ToMetadata(), reader.ReadBlock(), reader.ReadBlock(),
                          reader.ReadString(), reader.ReadString()});
}

}  // namespace

Module CreateNpuModule(NpuModel model) {
  if (!model.metadata) Throw(kValueError, "the NPU model has no metadata");
  return make_object<NpuModuleNode>(std::move(model));
}

void ListNpuLoader(const AddBuiltin& add) { AddLoader(add, "npu", &ReadNpuModule); }

}  // namespace ferrule
