#include "executor/factory_module.h"

namespace ferrule {

PackedFunc FactoryModuleNode::FindFunction(std::string_view name) {
  return name == name_ ? Method<&FactoryModuleNode::Create>(name).bind(this, name)
                       : ModuleNode::FindFunction(name);
}

Array<String> FactoryModuleNode::ListFunctions() {
  Array<String> names = ModuleNode::ListFunctions();
  names.push_back(name_);
  return names;
}

Module FactoryModuleNode::code() const {
  const Array<Module> imported = imports();
  if (imported.empty()) Throw(kValueError, "the ", type_key(), " module imports no code");
  return imported[0];
}

Module FactoryModuleNode::WithSameImports(Module other) const {
  for (const Module& module : imports()) other.Import(module);
  return other;
}

void FactoryModuleNode::Create(PackedArgs devices, Any* result) {
  CheckDevices(devices);
  CheckRunnable(GetRef<Module>(this), *program());
  *result = CreateExecutorModule();
}

void CheckDevices(PackedArgs devices) {
  for (size_t i = 0; i < devices.size(); ++i) {
    const int type = devices[i].Is<Device>() ? devices[i].payload<int>() : devices[i++].As<int>();
    if (type != kDLCPU) {
      Throw(kNotImplementedError, "the ", DeviceName(type),
            " device is unsupported: this executor runs on the CPU");
    }
  }
}

void CheckRunnable(const Module& root, const Program& program) {
  if (!program.unsupported_reason().empty())
    Throw(kNotImplementedError, program.unsupported_reason());
  for (const Module& module : root->Walk()) {
    const std::string reason = module->UnsupportedReason();
    if (!reason.empty())
      Throw(kNotImplementedError, "the model imports a module of kind ", Quote(module->type_key()),
            ": ", reason);
  }
}

}  // namespace ferrule
