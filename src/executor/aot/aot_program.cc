#include "executor/aot/aot_program.h"

#include <algorithm>
#include <cstring>

#include "core/align.h"
#include "executor/aot/repeated_outputs.h"
#include "executor/timed_calls.h"
#include "ferrule/metadata/metadata_module.h"
#include "host/library.h"
#include "memory/unique_names.h"

namespace ferrule {
namespace {

Metadata FindMetadata(const Module& code) {
  if (const PackedFunc get_metadata = code.GetFunction("get_metadata", true)) return get_metadata();
  const Module finder = CreateMetadataModule();
  finder.Import(code);
  return finder.GetFunction("get_metadata")();
}

// The compiler has placed the constants. Inputs, outputs and workspace pools are each passed on
// their own, and are described as lying side by side.
RuntimeBundle DescribeMemory(const Metadata& metadata) {
  std::vector<Symbol> symbols;
  BundleLayout layout;
  UniqueNames names;
  const auto append = [&](const TensorInfos& tensors, SymbolCategory category, bool input,
                          bool output) {
    for (const TensorInfo& tensor : tensors) {
      if (!tensor->is_fixed())
        Throw(kNotImplementedError, Quote(tensor->name()),
              " has no fixed type and shape, which an AOT model needs");
      Symbol& symbol = symbols.emplace_back(Symbol{names.Take(tensor->name()),
                                                   category,
                                                   tensor->dtype(),
                                                   {tensor->shape().begin(), tensor->shape().end()},
                                                   0,
                                                   ByteSize(tensor->shape(), tensor->dtype()),
                                                   input,
                                                   output});
      uint64_t& end = layout.sizes[static_cast<size_t>(symbol.region())];
      symbol.offset = AlignUp(static_cast<int64_t>(end), kAlignment);
      end = symbol.offset + symbol.size;
    }
  };
  append(metadata->workspace_pools(), SymbolCategory::kActivation, false, false);
  append(metadata->inputs(), SymbolCategory::kPlaceholder, true, false);
  append(metadata->outputs(), SymbolCategory::kPlaceholder, false, true);
  for (const ConstantInfo& constant : metadata->constant_pools()) {
    TensorRecord record = constant->record();
    Symbol& symbol = symbols.emplace_back(
        Symbol{names.Take(constant->name_hint()), SymbolCategory::kConstant, record.dtype,
               std::move(record.shape), static_cast<uint64_t>(constant->byte_offset()),
               record.data.size()});
    symbol.data = record.data;
    uint64_t& end = layout.sizes[static_cast<size_t>(Region::kConstants)];
    end = std::max(end, symbol.offset + symbol.size);
  }
  return {std::move(symbols), layout};
}

class AotProgram final : public Program {
 public:
  AotProgram(const Module& code, const NamedTensors& parameters) {
    metadata_ = FindMetadata(code);
    entry_ = code.RequireFunction(EntryName(metadata_->mod_name()));
    inputs_.set_names_are_sanitized();
    for (const TensorInfo& info : metadata_->inputs()) {
      Port port(info);
      const auto name = std::find(parameters.names.begin(), parameters.names.end(), port.name);
      if (name != parameters.names.end()) {
        const TensorRecord& weight = parameters.tensors[name - parameters.names.begin()];
        port.Check("parameter", weight.tensor());
        const bool converts = weight.dtype != port.dtype;
        port.weight = converts ? NDArray::Empty(port.shape, port.dtype) : weight.ToArray();
        if (converts) port.Transfer(weight.tensor(), port.weight);
      }
      inputs_.Add(std::move(port));
    }
    for (const TensorInfo& info : metadata_->outputs()) outputs_.Add(Port(info));
    bundle_ = AotMemory(metadata_);
  }

  std::unique_ptr<Runner> CreateRunner() const override {
    return std::make_unique<AotRunner>(*this);
  }

 private:
  class AotRunner final : public Runner {
   public:
    explicit AotRunner(const AotProgram& program)
        : first_output_(program.inputs_.size()),
          repeated_(program.outputs_, program.metadata_->version() == TVM_METADATA_VERSION),
          workspace_(program.bundle_.Allocate(Region::kActivations)) {
      for (const Ports* ports : {&program.inputs_, &program.outputs_}) {
        for (const Port& port : ports->all()) AddArgument(nullptr, port.shape, port.dtype);
      }
      // Each kind of pool is an argument only if the model has one.
      if (const NDArray& pool = program.bundle_.constants())
        AddArgument(pool.data(), pool.shape(), pool.dtype());
      for (const Symbol& pool : program.bundle_.symbols()) {
        if (pool.region() == Region::kActivations)
          AddArgument(workspace_.data<char>() + pool.offset, pool.shape, pool.dtype);
      }

      std::vector<DLTensor*> pointers;
      pointers.reserve(arguments_.size());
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
    NDArray workspace_;
    std::vector<DLTensor> arguments_;
    CallList calls_;
  };

  PackedFunc entry_;
};

}  // namespace

RuntimeBundle AotMemory(const Metadata& metadata) {
  RuntimeBundle bundle = DescribeMemory(metadata);
  bundle.CollectConstants(PackagedConstants(metadata->owner()));
  return bundle;
}

ObjectPtr<Program> MakeAotProgram(const Module& code, const NamedTensors& parameters) {
  return make_object<AotProgram>(code, parameters);
}

}  // namespace ferrule
