#ifndef FERRULE_HOST_LIBRARY_H_
#define FERRULE_HOST_LIBRARY_H_

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "ferrule/module/module.h"

namespace ferrule {

inline constexpr std::string_view kBlobSymbol = "__tvm_dev_mblob";
inline constexpr std::string_view kContextSymbol = "__tvm_module_ctx";
inline constexpr std::string_view kMainSymbol = "__tvm_main__";

// Native code and data by name: a shared library, or what is linked into the program.
class Library : public Object {
 public:
  FERRULE_OBJECT(Library, Object, "ferrule.Library");

  struct Symbol {
    void* address = nullptr;
    size_t size = 0;
    bool is_function = false;
  };

  virtual ~Library() = default;

  // A null address if there is no such symbol.
  virtual Symbol Find(std::string_view name) const = 0;
  virtual Array<String> FunctionNames() const = 0;

  // A library that is only being read has no code to call, and supplies a stand-in for each
  // function.
  virtual bool is_loaded() const { return true; }
  virtual PackedFunc StandIn(std::string_view /*name*/) const { return nullptr; }
};

// The symbols that one file defines, less the functions that a toolchain leaves there.
class SymbolTable {
 public:
  void Add(std::string_view name, const Library::Symbol& symbol);
  Library::Symbol Find(std::string_view name) const;
  Array<String> FunctionNames() const;

 private:
  std::map<std::string, Library::Symbol, std::less<>> symbols_;
};

// The global that would load `path`: by `format` if there is one, and otherwise by its suffix.
std::string FileLoaderName(std::string_view path, std::string_view format = "");

ObjectPtr<Library> OpenSharedLibrary(const std::string& path);

void RegisterSystemSymbol(std::string_view name, void* address);

// The root of the module tree in a library of classic TVM.
Module LoadLibraryModule(const ObjectPtr<Library>& library);

}  // namespace ferrule

#endif  // FERRULE_HOST_LIBRARY_H_
