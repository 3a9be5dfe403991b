#ifndef FERRULE_EXECUTOR_FACTORY_MODULE_H_
#define FERRULE_EXECUTOR_FACTORY_MODULE_H_

#include <string>

#include "executor/program.h"
#include "ferrule/core/once.h"
#include "ferrule/module/module.h"

namespace ferrule {

// The root of a model's module tree. As in TVM, its function named after the model takes devices
// and returns an executor module.
class FactoryModuleNode : public ModuleNode {
 public:
  // Built on first use, since a loader sees a module before its imports are attached.
  const ObjectPtr<Program>& program() {
    return program_.Get([this] { return BuildProgram(); });
  }

  int GetPropertyMask() const override {
    return ModuleProperty::kBinarySerializable | ModuleProperty::kRunnable;
  }
  Array<String> ListFunctions() override;

 protected:
  explicit FactoryModuleNode(std::string name) : name_(std::move(name)) {}

  virtual ObjectPtr<Program> BuildProgram() = 0;
  virtual Module CreateExecutorModule() = 0;

  PackedFunc FindFunction(std::string_view name) override;

  // For the function table of a model whose code does not describe it.
  Metadata GetMetadata() { return program()->metadata(); }
  void* GetCMetadata() { return const_cast<TVMMetadata*>(GetMetadata()->raw()); }

  const std::string& name() const { return name_; }
  // The module that holds the code: the first import.
  Module code() const;
  // Gives `other` this module's imports.
  Module WithSameImports(Module other) const;

 private:
  void Create(PackedArgs devices, Any* result);

  std::string name_;
  Once<ObjectPtr<Program>> program_;
};

// Throws unless every argument is the CPU, as a Device or as a pair of type and id.
void CheckDevices(PackedArgs devices);

// Throws if the program, or any module in its tree, cannot run here.
void CheckRunnable(const Module& root, const Program& program);

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_FACTORY_MODULE_H_
