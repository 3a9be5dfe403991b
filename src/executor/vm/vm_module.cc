#include "executor/vm/vm_module.h"

#include <atomic>
#include <map>

#include "core/near_names.h"
#include "core/runtime_lock.h"
#include "executor/factory_module.h"
#include "executor/vm/builtin_arguments.h"
#include "executor/vm/machine.h"

namespace ferrule::vm {
namespace {

class VmNode final : public ModuleNode {
 public:
  explicit VmNode(ObjectPtr<Code> code) : code_(std::move(code)), machine_(code_) {}

  const char* type_key() const override { return "relax.VirtualMachine"; }
  Array<String> ListFunctions() override {
    Array<String> names = ModuleNode::ListFunctions();
    for (const String& name : executable().FunctionNames()) names.push_back(name);
    return names;
  }

 protected:
  std::span<const ModuleFunction> functions() const override {
    static constexpr ModuleFunction kTable[] = {
        Method<&VmNode::Initialize>("vm_initialization"),
        Method<&VmNode::SetInput>("set_input"),
        Method<&VmNode::InvokeStateful>("invoke_stateful"),
        Method<&VmNode::GetOutput>("get_output"),
        Method<&VmNode::GetOutputArity>("get_output_arity"),
        Method<&VmNode::GetArity>("get_function_arity"),
        Method<&VmNode::GetParameterName>("get_function_param_name"),
        Method<&VmNode::SaveFunction>("save_function"),
        Method<&VmNode::InvokeClosure>("invoke_closure"),
    };
    return kTable;
  }

  PackedFunc FindFunction(std::string_view name) override {
    if (PackedFunc function = ModuleNode::FindFunction(name)) return function;
    const auto self = GetRef<ObjectPtr<VmNode>>(this);
    if (const int64_t index = executable().Find(name); index >= 0)
      return {[self, index](PackedArgs args, Any* result) { *result = self->Call(index, args); },
              name};
    const auto lock = LockRuntime();
    const auto found = saved_.find(name);
    if (found == saved_.end()) return nullptr;
    return [self, saved = found->second](PackedArgs /*args*/, Any* result) {
      const Any returned = self->Call(saved.function, ViewOf(saved.arguments));
      if (saved.returns) *result = returned;
    };
  }

 private:
  struct SavedCall {
    size_t function;
    Array<Any> arguments;
    bool returns;
  };

  const Executable& executable() const { return code_->image->executable; }

  size_t Require(std::string_view name) const {
    const int64_t index = executable().Find(name);
    if (index >= 0) return index;
    Throw(kKeyError, "the model has no function named ", Quote(name),
          SuggestNames(name, executable().FunctionNames()));
  }

  static PackedArgs ViewOf(const Array<Any>& values) {
    return {values.get()->items().data(), values.size()};
  }

  static Array<Any> Keep(PackedArgs args) {
    Array<Any> kept;
    for (const AnyView& value : args) {
      const bool is_borrowed = value.type_index() == TypeIndex::kTensorPointer;
      kept.push_back(is_borrowed ? Any(NDArray::CopyOf(*value.As<DLTensor*>())) : Any(value));
    }
    return kept;
  }

  // A second caller gets a machine of its own.
  Any Call(size_t function, PackedArgs args) {
    if (busy_.exchange(true, std::memory_order_acquire))
      return Machine(code_).CallFromOutside(function, args);
    const auto release = [](std::atomic<bool>* busy) {
      busy->store(false, std::memory_order_release);
    };
    const std::unique_ptr<std::atomic<bool>, decltype(release)> turn(&busy_);
    return machine_.CallFromOutside(function, args);
  }

  // The arguments are triples of device type, device id and allocator.
  void Initialize(PackedArgs args, Any* /*result*/) {
    for (size_t i = 0; i < args.size(); i += 3) CheckDevices({&args[i], 1});
  }

  void SetInput(PackedArgs args, Any* /*result*/) { Store(inputs_, args[0], Keep(After(args, 1))); }

  void InvokeStateful(std::string_view name) {
    const Array<Any> arguments = Load(inputs_, name, "set_input");
    Store(outputs_, name, Call(Require(name), ViewOf(arguments)));
  }

  // The arguments are the function's name, and indices into nested tuples.
  void GetOutput(PackedArgs args, Any* result) {
    Any value = Load(outputs_, args[0], "invoke_stateful");
    for (const AnyView& index : After(args, 1)) value = value.As<Array<Any>>()[index.As<size_t>()];
    *result = std::move(value);
  }

  void GetOutputArity(PackedArgs args, Any* result) {
    GetOutput(args, result);
    *result = result->Is<Array<Any>>() ? std::ssize(result->As<Array<Any>>()) : -1;
  }

  int64_t GetArity(std::string_view name) const {
    return executable().functions[Require(name)].arity;
  }

  std::string GetParameterName(std::string_view name, size_t index) const {
    const std::vector<std::string>& names = executable().functions[Require(name)].parameters;
    CheckIndex(index, names.size());
    return names[index];
  }

  // The arguments are the function, a new name, whether to return the result, and its arguments.
  void SaveFunction(PackedArgs args, Any* /*result*/) {
    SavedCall call = {Require(args[0]), Keep(After(args, 3)), args[2]};
    const auto lock = LockRuntime();
    std::swap(saved_[args[1].As<std::string>()], call);
  }

  void InvokeClosure(PackedArgs args, Any* result) {
    *result = args[0].As<PackedFunc>().CallPacked(After(args, 1));
  }

  void Store(std::map<size_t, Any>& values, std::string_view name, Any value) {
    const auto lock = LockRuntime();
    std::swap(values[Require(name)], value);
  }

  Any Load(const std::map<size_t, Any>& values, std::string_view name, std::string_view setter) {
    const auto lock = LockRuntime();
    const auto found = values.find(Require(name));
    if (found == values.end()) Throw(kValueError, "call ", setter, " for ", Quote(name), " first");
    return found->second;
  }

  ObjectPtr<Code> code_;
  Machine machine_;
  std::atomic<bool> busy_ = false;
  // Guarded by the runtime lock, outside which values are freed.
  std::map<size_t, Any> inputs_;
  std::map<size_t, Any> outputs_;
  std::map<std::string, SavedCall, std::less<>> saved_;
};

}  // namespace

Module MakeVmModule(ObjectPtr<Code> code) { return make_object<VmNode>(std::move(code)); }

}  // namespace ferrule::vm
