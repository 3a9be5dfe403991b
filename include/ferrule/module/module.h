#ifndef FERRULE_MODULE_MODULE_H_
#define FERRULE_MODULE_MODULE_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ferrule/core/array.h"
#include "ferrule/core/function.h"

namespace dmlc {
class Stream;
}

namespace ferrule {

class Module;
class ModuleNode;

struct ModuleProperty {
  enum : int {
    kBinarySerializable = 1,  // SaveToBinary works.
    kRunnable = 2,            // Its functions can be called.
    kDSOExportable = 4,       // It is code that a linker can take.
  };
};

// One row of a module's function table; make it with Method<>().
struct ModuleFunction {
  std::string_view name;
  PackedFunc (*bind)(ModuleNode* module, std::string_view name);
};

// A kind of module. Subclasses give a type key and a function table.
class FERRULE_API ModuleNode : public Object {
 public:
  FERRULE_FIXED_OBJECT(ModuleNode, kModule);

  ModuleNode();
  ModuleNode(const ModuleNode&) = delete;
  virtual ~ModuleNode();

  virtual const char* type_key() const = 0;
  virtual int GetPropertyMask() const { return ModuleProperty::kRunnable; }

  // Writes what the global function `runtime.module.loadbinary_<type key>` reads back, given the
  // dmlc::Stream as a pointer. Imports are not part of it.
  virtual void SaveToBinary(dmlc::Stream* stream);

  // Why this module cannot run here, or nothing if it can.
  virtual std::string UnsupportedReason() const { return ""; }

  // The function, or a null one. With `query_imports` the search goes on depth first. A function
  // stays valid when the module's last handle is gone.
  PackedFunc GetFunction(std::string_view name, bool query_imports = false);
  virtual Array<String> ListFunctions();

  // Refuses an import that would close a cycle.
  void Import(const Module& other);
  Array<Module> imports() const;
  // This module and all that it imports, each once, depth first.
  std::vector<Module> Walk();

 protected:
  virtual std::span<const ModuleFunction> functions() const { return {}; }
  // Override this and ListFunctions if the names are known only at run time.
  virtual PackedFunc FindFunction(std::string_view name);
  virtual void OnImport(const Module& /*other*/) {}

 private:
  std::vector<Module> WalkLocked();

  std::vector<Module> imports_;  // Guarded by the runtime lock.
  bool has_imports_ = false;     // Read without it.
};

class FERRULE_API Module : public Ref<ModuleNode> {
 public:
  using Ref::Ref;
  Module() = default;

  // Loads a shared library and gives the root of its module tree. Any other `format`, or file
  // suffix, goes to the global function `runtime.module.loadfile_<format>`.
  static Module LoadFromFile(const std::string& path, std::string_view format = "");
  // Reads one module with the loader that is registered for `type_key`.
  static Module LoadFromBinary(std::string_view type_key, dmlc::Stream* stream);
  // The generated code that is linked into this program under `prefix`.
  static Module SystemLib(std::string_view prefix = "");

  ModuleNode* operator->() const {
    if (!defined()) Throw(kValueError, "the Module is null");
    return mutable_node();
  }

  PackedFunc GetFunction(std::string_view name, bool query_imports = false) const {
    return (*this)->GetFunction(name, query_imports);
  }
  // As GetFunction with imports, but a miss is an error that suggests near names.
  PackedFunc RequireFunction(std::string_view name) const;
  void Import(const Module& other) const { (*this)->Import(other); }
};

namespace detail {

template <typename Signature, typename Class>
PackedFunc BindMethod(Signature Class::* method, ModuleNode* module, std::string_view name) {
  auto self = ObjectPtr<Class>::Share(static_cast<Class*>(module));
  return PackedFunc::WithSignature<SignatureOf<decltype(method)>>(
      [self = std::move(self), method](auto&&... args) -> decltype(auto) {
        return ((*self).*method)(std::forward<decltype(args)>(args)...);
      },
      name);
}

}  // namespace detail

// A row that calls a method: `Method<&Counter::Add>("add")`.
template <auto kMethod>
constexpr ModuleFunction Method(std::string_view name) {
  return {name, [](ModuleNode* module, std::string_view bound_name) {
            return detail::BindMethod(kMethod, module, bound_name);
          }};
}

}  // namespace ferrule

#endif  // FERRULE_MODULE_MODULE_H_
