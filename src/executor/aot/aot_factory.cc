#include "executor/aot/aot_factory.h"

#include "executor/aot/aot_program.h"
#include "executor/executor_module.h"
#include "executor/factory_module.h"
#include "module/builtin_loader.h"

namespace ferrule {
namespace {

Module MakeAotExecutor(ObjectPtr<Program> program) {
  return make_object<ExecutorModuleNode>("AotExecutor", std::move(program));
}

class AotFactoryNode final : public FactoryModuleNode {
 public:
  AotFactoryNode(NamedTensors parameters, std::string name)
      : FactoryModuleNode(std::move(name)), parameters_(std::move(parameters)) {}

  const char* type_key() const override { return "AotExecutorFactory"; }

  void SaveToBinary(dmlc::Stream* stream) override {
    BinaryWriter writer(stream);
    parameters_.WriteCountFirst(writer);
    writer.WriteString(name());
  }

 protected:
  ObjectPtr<Program> BuildProgram() override { return MakeAotProgram(code(), parameters_); }
  Module CreateExecutorModule() override { return MakeAotExecutor(program()); }

  std::span<const ModuleFunction> functions() const override {
    static constexpr ModuleFunction kTable[] = {
        Method<&AotFactoryNode::ListModuleNames>("list_module_names"),
        Method<&AotFactoryNode::RemoveParams>("remove_params"),
    };
    return kTable;
  }

 private:
  Array<String> ListModuleNames() const { return {name()}; }
  Module RemoveParams() const {
    return WithSameImports(make_object<AotFactoryNode>(NamedTensors(), name()));
  }

  NamedTensors parameters_;
};

}  // namespace

void ListAotBuiltins(const AddBuiltin& add) {
  AddLoader(add, "AotExecutorFactory", [](BinaryReader& reader) {
    NamedTensors parameters = NamedTensors::ReadCountFirst(reader);
    return make_object<AotFactoryNode>(std::move(parameters), reader.ReadString());
  });
  add("tvm.aot_executor.create", [](PackedArgs args, Any* result) {
    const Module code = args[0];
    CheckDevices({args.begin() + 1, args.size() - 1});
    const ObjectPtr<Program> program = MakeAotProgram(code);
    CheckRunnable(code, *program);
    *result = MakeAotExecutor(program);
  });
}

}  // namespace ferrule
