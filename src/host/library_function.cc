#include "host/library_function.h"

#include "core/name_table.h"
#include "core/permanent.h"
#include "core/runtime_lock.h"
#include "ferrule/core/registry.h"

namespace ferrule {
namespace {

PackedFunc Resolve(std::string_view name) {
  if (auto* library = static_cast<ModuleNode*>(CallContext::OfThisThread().library)) {
    if (PackedFunc function = library->GetFunction(name, true)) return function;
  }
  return Registry::Require(name);
}

}  // namespace

void LibraryFunction::RefuseIfForAnotherDevice(const Error& error) const {
  if (error.message().find("device_type") == std::string_view::npos) return;
  for (const Module& module : environment_->Walk()) {
    const std::string reason = module->UnsupportedReason();
    if (!reason.empty()) Throw(kNotImplementedError, "cannot call ", Quote(name()), ": ", reason);
  }
}

// Generated code keeps the handle for ever, in a variable that every load of its file shares.
const PackedFunc& LookUpForLibrary(std::string_view name) {
  static auto& forwarders = MakePermanent<NameTable<PackedFunc>>();
  Resolve(name);
  // A Relax function in compiled mode calls several of these for each kernel.
  if (const PackedFunc* built_in = name.starts_with("vm.builtin.") ? Registry::Get(name) : nullptr)
    return *built_in;
  if (const PackedFunc* known = forwarders.Find(name)) return *known;
  const PackedFunc forwarder = [name = std::string(name)](PackedArgs args, Any* result) {
    *result = Resolve(name).CallPacked(args);
  };
  const auto lock = LockRuntime();
  return forwarders.FindOrAdd(name, forwarder).value;
}

}  // namespace ferrule
