#include <cstring>

#include "core/name_table.h"
#include "core/runtime_lock.h"
#include "host/classic_function.h"
#include "host/library.h"
#include "module/module_blob.h"

namespace ferrule {
namespace {

// What a library's functions hold on to: its code and its imports. They cannot hold the module
// itself, which caches them.
class EnvironmentNode final : public ModuleNode {
 public:
  explicit EnvironmentNode(ObjectPtr<Library> library) : library_(std::move(library)) {}
  const char* type_key() const override { return "library_environment"; }

 private:
  ObjectPtr<Library> library_;
};

class LibraryModuleNode final : public ModuleNode {
 public:
  explicit LibraryModuleNode(const ObjectPtr<Library>& library)
      : library_(library), environment_(make_object<EnvironmentNode>(library)) {}

  const char* type_key() const override { return "library"; }
  Array<String> ListFunctions() override { return library_->FunctionNames(); }

 protected:
  PackedFunc FindFunction(std::string_view name) override {
    if (const PackedFunc* cached = functions_.Find(name)) return *cached;
    return Wrap(name);
  }

  void OnImport(const Module& other) override { environment_.Import(other); }

 private:
  [[gnu::noinline]] PackedFunc Wrap(std::string_view name) {
    Library::Symbol symbol = library_->Find(name);
    std::string_view real_name = name;
    // The llvm target names the entry function here; the c target puts the function itself.
    if (name == kMainSymbol && symbol.address != nullptr && !symbol.is_function) {
      const auto* text = static_cast<const char*>(symbol.address);
      real_name = {text, strnlen(text, symbol.size)};
      symbol = library_->Find(real_name);
    }
    if (!symbol.is_function) return nullptr;
    if (!library_->is_loaded()) return library_->StandIn(real_name);
    const PackedFunc function = ClassicFunction::Make(
        reinterpret_cast<TVMBackendPackedCFunc>(symbol.address), environment_, real_name);
    const auto lock = LockRuntime();
    return functions_.FindOrAdd(name, function).value;
  }

  ObjectPtr<Library> library_;
  Module environment_;
  NameTable<PackedFunc> functions_;
};

}  // namespace

Module LoadLibraryModule(const ObjectPtr<Library>& library) {
  Module module = make_object<LibraryModuleNode>(library);
  const Library::Symbol blob = library->Find(kBlobSymbol);
  if (blob.address == nullptr) return module;
  return ReadModuleBlob(Bytes::View({static_cast<const char*>(blob.address), blob.size}, library),
                        module);
}

}  // namespace ferrule
