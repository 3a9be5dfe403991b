#ifndef FERRULE_HOST_LIBRARY_H_
#define FERRULE_HOST_LIBRARY_H_

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ferrule/module/module.h"
#include "host/elf_file.h"

namespace ferrule {

inline constexpr std::string_view kClassicBlobSymbol = "__tvm_dev_mblob";
inline constexpr std::string_view kClassicContextSymbol = "__tvm_module_ctx";
inline constexpr std::string_view kMainSymbol = "__tvm_main__";
inline constexpr std::string_view kCurrentBlobSymbol = "__tvm_ffi__library_bin";
inline constexpr std::string_view kCurrentContextSymbol = "__tvm_ffi__library_ctx";
inline constexpr std::string_view kFfiPrefix = "__tvm_ffi_";

// Native code and data by name: a shared library, or what is linked into the program.
class Library : public Object {
 public:
  FERRULE_OBJECT(Library, Object, "ferrule.Library");

  struct Symbol {
    void* address = nullptr;
    size_t size = 0;
    bool is_function = false;
    bool is_ffi = false;  // A function in tvm-ffi's convention, known by its name less the prefix.
  };

  virtual ~Library() = default;

  // A null address if there is no such symbol.
  virtual Symbol Find(std::string_view name) const = 0;
  virtual Array<String> FunctionNames() const = 0;

  // Null for code that is linked into the program.
  virtual const ElfFile* file() const { return nullptr; }

  // The library's data at `address`; where it lies in file(), if there is one.
  virtual Bytes Read(const void* address, size_t size) const {
    return Bytes::View({static_cast<const char*>(address), size}, GetRef(this));
  }

  // A library that is only being read has no code to call, and supplies a stand-in for each
  // function.
  virtual bool is_loaded() const { return true; }
  virtual PackedFunc StandIn(std::string_view /*name*/) const { return nullptr; }

  // These two come from a package, which keeps the values of the constants that the library's
  // metadata lists apart from the code, each at its offset.
  Bytes constant_pool = nullptr;
  std::vector<std::string> cpu_features;
};

// The symbols that one file defines, less the functions that are not meant to be called.
class SymbolTable {
 public:
  explicit SymbolTable(const ElfFile& elf);

  void Add(std::string_view name, Library::Symbol symbol);
  Library::Symbol Find(std::string_view name) const;
  Array<String> FunctionNames() const;

 private:
  bool is_ffi_;
  std::map<std::string, Library::Symbol, std::less<>> symbols_;
};

// Was the library built for tvm-ffi, and not for classic TVM?
bool UsesFfi(const ElfFile& elf);

// Where the file holds its module tree; empty if it has none.
std::string_view StoredBlob(const ElfFile& elf);

// The global that would load `path`: by `format` if there is one, and otherwise by its suffix.
std::string FileLoaderName(std::string_view path, std::string_view format = "");

ObjectPtr<Library> OpenSharedLibrary(const std::string& path);

// Adds to the system library `prefix`, unless `name` has that prefix already.
void RegisterSystemSymbol(std::string_view prefix, std::string_view name, void* address);

inline constexpr const char* kLibraryKind = "library";
inline constexpr const char* kPlainCodeKind = "plain_code";

// A module of the library's own functions.
Module MakeLibraryModule(const ObjectPtr<Library>& library);

// A module that only holds code, whose functions are not packed ones.
Module MakePlainCodeModule(const ObjectPtr<Library>& library);

// The library behind either of those, or null.
Library* LibraryOf(const Module& module);

// The constant pool of the library that has the function `source`, if it is one and came from a
// package. Otherwise null.
Bytes PackagedConstants(const ObjectRef& source);

// The root of the module tree that the library embeds.
Module LoadLibraryModule(const ObjectPtr<Library>& library);

}  // namespace ferrule

#endif  // FERRULE_HOST_LIBRARY_H_
