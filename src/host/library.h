#ifndef FERRULE_HOST_LIBRARY_H_
#define FERRULE_HOST_LIBRARY_H_

#include <cstddef>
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
};

// Is an exported function with this name meant to be called, or left there by the toolchain?
bool IsCallableName(std::string_view name);

ObjectPtr<Library> OpenSharedLibrary(const std::string& path);

void RegisterSystemSymbol(std::string_view name, void* address);

// The root of the module tree in a library of classic TVM.
Module LoadLibraryModule(const ObjectPtr<Library>& library);

}  // namespace ferrule

#endif  // FERRULE_HOST_LIBRARY_H_
