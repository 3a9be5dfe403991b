#include <cstring>

#include "core/name_table.h"
#include "core/runtime_lock.h"
#include "host/classic_function.h"
#include "host/ffi_function.h"
#include "host/library.h"
#include "module/module_blob.h"

namespace ferrule {
namespace {

class PlainCodeNode : public ModuleNode {
 public:
  explicit PlainCodeNode(ObjectPtr<Library> code) : library(std::move(code)) {}
  const char* type_key() const override { return kPlainCodeKind; }

  const ObjectPtr<Library> library;
};

class LibraryModuleNode final : public PlainCodeNode {
 public:
  explicit LibraryModuleNode(const ObjectPtr<Library>& code)
      : PlainCodeNode(code), environment_(MakePlainCodeModule(code)) {}

  const char* type_key() const override { return kLibraryKind; }
  Array<String> ListFunctions() override { return library->FunctionNames(); }

 protected:
  PackedFunc FindFunction(std::string_view name) override {
    if (const PackedFunc* cached = functions_.Find(name)) return *cached;
    return Wrap(name);
  }

  void OnImport(const Module& other) override { environment_.Import(other); }

 private:
  [[gnu::noinline]] PackedFunc Wrap(std::string_view name) {
    Library::Symbol symbol = library->Find(name);
    std::string_view real_name = name;
    // The llvm target names the entry function here; the c target puts the function itself.
    if (name == kMainSymbol && symbol.address != nullptr && !symbol.is_function) {
      const auto* text = static_cast<const char*>(symbol.address);
      real_name = {text, strnlen(text, symbol.size)};
      symbol = library->Find(real_name);
    }
    if (!symbol.is_function) return nullptr;
    if (!library->is_loaded()) return library->StandIn(real_name);
    const PackedFunc function =
        symbol.is_ffi ? PackedFunc(make_object<FfiFunction>(symbol.address, environment_))
                      : PackedFunc(make_object<ClassicFunction>(symbol.address, environment_));
    function->NameIfAnonymous(real_name);
    const auto lock = LockRuntime();
    return functions_.FindOrAdd(name, function).value;
  }

  // What the functions hold on to: the code and the imports. They cannot hold this module itself,
  // which caches them.
  Module environment_;
  NameTable<PackedFunc> functions_;
};

}  // namespace

Module MakeLibraryModule(const ObjectPtr<Library>& library) {
  return make_object<LibraryModuleNode>(library);
}

Module MakePlainCodeModule(const ObjectPtr<Library>& library) {
  return make_object<PlainCodeNode>(library);
}

Library* LibraryOf(const Module& module) {
  const auto* node = dynamic_cast<const PlainCodeNode*>(module.get());
  return node != nullptr ? node->library.get() : nullptr;
}

Bytes PackagedConstants(const ObjectRef& source) {
  if (source.as<FunctionNode>() == nullptr) return nullptr;
  const ClassicFunction* function = ClassicFunction::From(Downcast<PackedFunc>(source));
  return function != nullptr ? LibraryOf(function->environment())->constant_pool : nullptr;
}

Module LoadLibraryModule(const ObjectPtr<Library>& library) {
  Module module = MakeLibraryModule(library);
  for (const auto& [name, read] : {std::pair{kClassicBlobSymbol, &ReadClassicBlob},
                                   std::pair{kCurrentBlobSymbol, &ReadCurrentBlob}}) {
    const Library::Symbol blob = library->Find(name);
    if (blob.address != nullptr) return read(library->Read(blob.address, blob.size), module);
  }
  return module;
}

}  // namespace ferrule
