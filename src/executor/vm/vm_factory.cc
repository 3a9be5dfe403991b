#include "executor/vm/vm_factory.h"

#include "executor/factory_module.h"
#include "executor/vm/vm_builtins.h"
#include "executor/vm/vm_module.h"
#include "executor/vm/vm_program.h"
#include "module/builtin_loader.h"

namespace ferrule::vm {
namespace {

constexpr std::string_view kCreate = "vm_load_executable";

class ExecutableNode final : public FactoryModuleNode {
 public:
  ExecutableNode(std::shared_ptr<const Image> image, std::string entry)
      : FactoryModuleNode(std::string(kCreate)),
        image_(std::move(image)),
        entry_(std::move(entry)) {}

  const char* type_key() const override { return kExecutableKind; }
  Module WithEntry(std::string_view entry) const {
    return WithSameImports(make_object<ExecutableNode>(image_, std::string(entry)));
  }

  Array<String> ListFunctions() override {
    Array<String> names = image_->executable.FunctionNames();
    for (const String& name : FactoryModuleNode::ListFunctions()) names.push_back(name);
    return names;
  }

  void SaveToBinary(dmlc::Stream* stream) override {
    BinaryWriter writer(stream);
    if (writer.in_package()) {
      writer.WriteBlock(BytesOf(image_->bundle.constants()));
      writer.WriteString(entry_);
    }
    image_->executable.Write(writer);
  }

 protected:
  ObjectPtr<Program> BuildProgram() override {
    return MakeVmProgram(*image_, entry_, [this] { return Link(); });
  }
  Module CreateExecutorModule() override { return MakeVmModule(Link()); }

  std::span<const ModuleFunction> functions() const override {
    static constexpr ModuleFunction kTable[] = {
        Method<&ExecutableNode::GetMetadata>("get_metadata")};
    return kTable;
  }

  // The executable's own functions can be called here too, with no machine to set up.
  PackedFunc FindFunction(std::string_view name) override {
    if (name == kCreate)
      return Method<&ExecutableNode::CreateExecutorModule>(name).bind(this, name);
    if (image_->executable.Find(name) < 0) return FactoryModuleNode::FindFunction(name);
    return machine_.Get([this] { return CreateExecutorModule(); }).GetFunction(name);
  }

 private:
  ObjectPtr<Code> Link() {
    return code_.Get([this] { return make_object<Code>(image_, imports()); });
  }

  std::shared_ptr<const Image> image_;
  std::string entry_;
  Once<ObjectPtr<Code>> code_;
  Once<Module> machine_;
};

}  // namespace

Module WithEntry(const Module& root, std::string_view entry) {
  const auto* node = dynamic_cast<const ExecutableNode*>(root.get());
  return node != nullptr ? node->WithEntry(entry) : nullptr;
}

void ListVmBuiltins(const AddBuiltin& add) {
  AddLoader(add, kExecutableKind, [](BinaryReader& reader) {
    const Bytes home = reader.in_package() ? reader.ReadBlock() : nullptr;
    std::string entry = reader.in_package() ? reader.ReadString() : "";
    return make_object<ExecutableNode>(std::make_shared<Image>(Executable::Read(reader), home),
                                       std::move(entry));
  });
  ListCheckBuiltins(add);
  ListValueBuiltins(add);
  ListOperators(add);
}

}  // namespace ferrule::vm
