#include "executor/graph/graph_factory.h"

#include "core/permanent.h"
#include "executor/executor_module.h"
#include "executor/factory_module.h"
#include "module/builtin_loader.h"

namespace ferrule {
namespace {

constexpr uint64_t kParamsMagic = 0xF7E58D4F05049CB7;

// The common function table, and TVM's two ways to set all the weights at once.
class GraphExecutorNode final : public ExecutorModuleNode {
 public:
  explicit GraphExecutorNode(ObjectPtr<Program> program)
      : ExecutorModuleNode("GraphExecutor", std::move(program)) {}

 protected:
  std::span<const ModuleFunction> functions() const override {
    static const auto& table = [this]() -> auto& {
      const std::span<const ModuleFunction> common = ExecutorModuleNode::functions();
      auto& rows = MakePermanent<std::vector<ModuleFunction>>(common.begin(), common.end());
      rows.push_back(Method<&GraphExecutorNode::LoadParams>("load_params"));
      rows.push_back(Method<&GraphExecutorNode::ShareParams>("share_params"));
      return rows;
    }();
    return table;
  }

 private:
  // As in TVM, a name that the graph lacks is passed over.
  template <typename Visit>
  void ForEachParameter(const AnyView& content, Visit visit) {
    if (!content.is_bytes() && !content.is_string())
      Throw(kTypeError, "expected the bytes of a .params file but got ", content.Describe());
    const NamedTensors parameters = ReadParams(Bytes::View(content.text(), nullptr));
    for (size_t i = 0; i < parameters.names.size(); ++i) {
      const int64_t index = program().inputs().Find(parameters.names[i]);
      if (index >= 0) visit(index, parameters.tensors[i]);
    }
  }

  void LoadParams(AnyView content) {
    const Session::Turn turn(session_);
    ForEachParameter(content, [&](size_t index, const TensorRecord& record) {
      CopyInput(index, record.tensor());
    });
  }

  void ShareParams(const Module& module, AnyView content) {
    const auto* other = dynamic_cast<const GraphExecutorNode*>(module.get());
    if (other == nullptr)
      Throw(kTypeError, "share_params needs a GraphExecutor but got ", Quote(module->type_key()));
    const Session::Turn turn(session_);
    ForEachParameter(content, [&](size_t index, const TensorRecord& /*record*/) {
      const Port& port = program().inputs()[index];
      const NDArray& shared = other->inputs_[other->program().inputs().Require(port.name)].tensor;
      if (!shared) Throw(kValueError, "the other executor has no value for ", Quote(port.name));
      port.Check("parameter", shared);
      UseInput(index, shared, false);
    });
  }
};

class GraphFactoryNode final : public FactoryModuleNode {
 public:
  GraphFactoryNode(GraphSource source, std::string name)
      : FactoryModuleNode(std::move(name)), source_(std::move(source)) {}

  const char* type_key() const override { return "GraphExecutorFactory"; }

  void SaveToBinary(dmlc::Stream* stream) override {
    BinaryWriter writer(stream);
    NamedTensors parameters = source_.parameters;
    if (writer.in_package()) {
      // The block that kernels read is what is stored, and the parameters point into it.
      writer.WriteBlock(BytesOf(program()->bundle().constants()));
      writer.WriteStrings(source_.output_names);
      for (size_t i = 0; i < parameters.names.size(); ++i) {
        const int64_t port = program()->inputs().Find(parameters.names[i]);
        if (port >= 0) parameters.tensors[i].data = BytesOf(program()->inputs()[port].weight);
      }
    }
    writer.WriteString(source_.json);
    parameters.WriteCountFirst(writer);
    writer.WriteString(name());
  }

 protected:
  ObjectPtr<Program> BuildProgram() override { return make_object<GraphProgram>(source_, code()); }
  Module CreateExecutorModule() override { return make_object<GraphExecutorNode>(program()); }

  std::span<const ModuleFunction> functions() const override {
    static constexpr ModuleFunction kTable[] = {
        Method<&GraphFactoryNode::GetGraphJson>("get_graph_json"),
        Method<&GraphFactoryNode::GetGraphParams>("get_graph_params"),
        Method<&GraphFactoryNode::RemoveParams>("remove_params"),
        Method<&GraphFactoryNode::GetMetadata>("get_metadata"),
        Method<&GraphFactoryNode::GetCMetadata>("get_c_metadata"),
    };
    return kTable;
  }

 private:
  std::string_view GetGraphJson() const { return source_.json; }

  Map<String, NDArray> GetGraphParams() const {
    Map<String, NDArray> copies;
    const NamedTensors& parameters = source_.parameters;
    for (size_t i = 0; i < parameters.names.size(); ++i)
      copies.Set(parameters.names[i], NDArray::CopyOf(parameters.tensors[i].tensor()));
    return copies;
  }

  Module RemoveParams() const {
    return WithSameImports(
        make_object<GraphFactoryNode>(GraphSource{source_.json, {}, source_.output_names}, name()));
  }

  GraphSource source_;
};

// The arguments are the JSON, the code, perhaps a hook for linked weights, and the devices.
void CreateGraphExecutor(PackedArgs args, Any* result) {
  GraphSource source = {Bytes::View(args[0].As<std::string_view>(), nullptr)};
  const Module code = args[1];
  if (args.size() > 2 && args[2].Is<PackedFunc>()) source.lookup_linked = args[2].As<PackedFunc>();
  const size_t first_device = source.lookup_linked ? 3 : 2;
  CheckDevices({args.begin() + first_device, args.size() - first_device});
  auto program = make_object<GraphProgram>(source, code);
  CheckRunnable(code, *program);
  *result = Module(make_object<GraphExecutorNode>(std::move(program)));
}

}  // namespace

NamedTensors ReadParams(const Bytes& content) {
  const auto read = [&] {
    BinaryReader reader(content);
    if (reader.Read<uint64_t>() != kParamsMagic) Throw(kValueError, "the magic number is wrong");
    reader.Read<uint64_t>();  // Reserved.
    NamedTensors parameters = NamedTensors::Read(reader);
    reader.ExpectEnd();
    return parameters;
  };
  return InContext(read, [] { return "in the params"; });
}

Module MakeGraphFactory(GraphSource source, const Module& code) {
  Module factory = make_object<GraphFactoryNode>(std::move(source), "default");
  factory.Import(code);
  return factory;
}

void ListGraphBuiltins(const AddBuiltin& add) {
  // The second of each pair is the name up to TVM 0.7, which SageMaker Neo's fork kept.
  for (const char* type_key : {"GraphExecutorFactory", "GraphRuntimeFactory"}) {
    AddLoader(add, type_key, [](BinaryReader& reader) {
      GraphSource source;
      if (reader.in_package()) {
        source.constants = reader.ReadBlock();
        source.output_names = reader.ReadStrings();
      }
      source.json = reader.ReadSizedBytes();
      source.parameters = NamedTensors::ReadCountFirst(reader);
      return make_object<GraphFactoryNode>(std::move(source), reader.ReadString());
    });
  }
  for (const char* name : {"tvm.graph_executor.create", "tvm.graph_runtime.create"})
    add(name, &CreateGraphExecutor);
}

}  // namespace ferrule
