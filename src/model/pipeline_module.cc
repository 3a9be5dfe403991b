// The `pipeline` module and its binary form.
#include "executor/executor_module.h"
#include "executor/factory_module.h"
#include "ferrule/module/tensor_record.h"
#include "model/pipeline.h"
#include "module/builtin_loader.h"

namespace ferrule {
namespace {

constexpr const char* kKind = "pipeline";

class PipelineNode final : public FactoryModuleNode {
 public:
  explicit PipelineNode(Pipeline pipeline)
      : FactoryModuleNode("default"), pipeline_(std::move(pipeline)) {}

  const char* type_key() const override { return kKind; }

  void SaveToBinary(dmlc::Stream* stream) override {
    BinaryWriter writer(stream);
    const Pipeline saved = WithCollectedConstants(*program());
    writer.WriteBlock(saved.constants);
    writer.WriteVector(saved.values, [&](const Pipeline::Value& value) {
      writer.WriteString(value.name);
      writer.Write<DLDataType>(value.dtype);
      writer.WriteVector(value.shape);
      writer.Write(value.quantization.scale);
      writer.Write(value.quantization.zero_point);
      writer.Write(value.constant.defined());
      if (value.constant) writer.WriteBlock(value.constant);
      writer.Write(value.is_state);
    });
    writer.WriteVector(saved.stages, [&](const Pipeline::Stage& stage) {
      writer.WriteVector(stage.inputs);
      writer.WriteVector(stage.outputs);
    });
    writer.WriteVector(saved.inputs);
    writer.WriteVector(saved.outputs);
  }

 protected:
  ObjectPtr<Program> BuildProgram() override { return MakePipelineProgram(pipeline_, imports()); }
  Module CreateExecutorModule() override {
    return make_object<ExecutorModuleNode>("PipelineExecutor", program());
  }

  std::span<const ModuleFunction> functions() const override {
    static constexpr ModuleFunction kTable[] = {
        Method<&PipelineNode::GetMetadata>("get_metadata"),
        Method<&PipelineNode::GetCMetadata>("get_c_metadata"),
        Method<&PipelineNode::GetPrivateMemory>(kPrivateMemoryFunction),
    };
    return kTable;
  }

 private:
  Shape GetPrivateMemory() { return MemoryOfStages(*program()); }

  Pipeline pipeline_;
};

Pipeline ReadPipeline(BinaryReader& reader) {
  Pipeline pipeline;
  pipeline.constants = reader.ReadBlock();
  pipeline.values = reader.ReadVector([&] {
    return Pipeline::Value{reader.ReadString(),
                           reader.Read<DLDataType>(),
                           reader.ReadVector<int64_t>(),
                           {reader.Read<double>(), reader.Read<int64_t>()},
                           reader.Read<uint8_t>() != 0 ? reader.ReadBlock() : Bytes(nullptr),
                           reader.Read<uint8_t>() != 0};
  });
  const auto read_values = [&] {
    return reader.ReadVector([&] {
      const auto index = reader.Read<size_t>();
      if (index >= pipeline.values.size()) Throw(kValueError, "there is no value ", index);
      return index;
    });
  };
  pipeline.stages =
      reader.ReadVector([&] { return Pipeline::Stage{read_values(), read_values()}; });
  pipeline.inputs = read_values();
  pipeline.outputs = read_values();
  return pipeline;
}

}  // namespace

Module MakePipelineModule(Pipeline pipeline, std::span<const Module> models) {
  Module module = make_object<PipelineNode>(std::move(pipeline));
  for (const Module& model : models) module.Import(model);
  return module;
}

void ListPipelineLoader(const AddBuiltin& add) {
  AddLoader(add, kKind,
            [](BinaryReader& reader) { return MakePipelineModule(ReadPipeline(reader), {}); });
}

}  // namespace ferrule
