#include "ferrule/module/module.h"

#include <algorithm>
#include <unordered_set>

#include "core/near_names.h"
#include "core/runtime_lock.h"
#include "ferrule/core/registry.h"

namespace ferrule {

ModuleNode::ModuleNode() = default;
ModuleNode::~ModuleNode() = default;

void ModuleNode::SaveToBinary(dmlc::Stream* /*stream*/) {
  Throw(kNotImplementedError, "a module of kind ", Quote(type_key()), " has no binary form");
}

PackedFunc ModuleNode::FindFunction(std::string_view name) {
  for (const ModuleFunction& function : functions()) {
    if (function.name == name) return function.bind(this, name);
  }
  return nullptr;
}

Array<String> ModuleNode::ListFunctions() {
  Array<String> names;
  for (const ModuleFunction& function : functions()) names.push_back(function.name);
  return names;
}

PackedFunc ModuleNode::GetFunction(std::string_view name, bool query_imports) {
  if (!query_imports || !__atomic_load_n(&has_imports_, __ATOMIC_ACQUIRE))
    return FindFunction(name);
  for (const Module& module : Walk()) {
    if (PackedFunc function = module->FindFunction(name)) return function;
  }
  return nullptr;
}

void ModuleNode::Import(const Module& other) {
  ModuleNode* imported = other.operator->();
  auto lock = LockRuntime();
  const std::vector<Module> reachable = imported->WalkLocked();
  const bool closes_cycle =
      std::any_of(reachable.begin(), reachable.end(),
                  [this](const Module& module) { return module.get() == this; });
  if (!closes_cycle) {
    imports_.push_back(other);
    __atomic_store_n(&has_imports_, true, __ATOMIC_RELEASE);
  }
  lock.unlock();
  if (closes_cycle) {
    Throw(kValueError, "importing ", Quote(other->type_key()), " into ", Quote(type_key()),
          " would make a cycle");
  }
  OnImport(other);
}

Array<Module> ModuleNode::imports() const {
  const auto lock = LockRuntime();
  return {imports_.begin(), imports_.end()};
}

std::vector<Module> ModuleNode::Walk() {
  const auto lock = LockRuntime();
  return WalkLocked();
}

std::vector<Module> ModuleNode::WalkLocked() {
  std::vector<Module> order;
  std::unordered_set<const ModuleNode*> seen;
  for (std::vector<const ModuleNode*> pending = {this}; !pending.empty();) {
    const ModuleNode* module = pending.back();
    pending.pop_back();
    if (!seen.insert(module).second) continue;
    order.push_back(GetRef<Module>(module));
    for (auto it = module->imports_.rbegin(); it != module->imports_.rend(); ++it) {
      pending.push_back(it->get());
    }
  }
  return order;
}

PackedFunc Module::RequireFunction(std::string_view name) const {
  if (PackedFunc function = GetFunction(name, true)) return function;
  Array<String> names;
  for (const Module& module : (*this)->Walk()) {
    for (const String& candidate : module->ListFunctions()) names.push_back(candidate);
  }
  Throw(kKeyError, "the module has no function named ", Quote(name), SuggestNames(name, names));
}

Module Module::LoadFromBinary(std::string_view type_key, dmlc::Stream* stream) {
  const std::string loader_name = StrCat("runtime.module.loadbinary_", type_key);
  const PackedFunc loader = Registry::Find(loader_name);
  if (!loader) {
    Throw(kNotImplementedError, "unknown module kind ", Quote(type_key),
          ": no loader is registered as ", Quote(loader_name));
  }
  return InContext([&] { return loader(static_cast<void*>(stream)).As<Module>(); },
                   [&] { return StrCat("reading a module of kind ", Quote(type_key)); });
}

}  // namespace ferrule
