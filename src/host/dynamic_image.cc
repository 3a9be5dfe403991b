#include "host/dynamic_image.h"

#include <dlfcn.h>
#include <link.h>

#include <vector>

#include "host/binding_stub.h"
#include "host/host_symbols.h"
#include "host/library.h"
#include "module/sparse_file.h"

namespace ferrule {
namespace {

// The dynamic linker reuses a library whose name it has seen, even if that name now leads to
// another file. So the file's identity is spelt into its path, with "./" for 1 and "/" for 0.
std::string SpellWithIdentity(const std::string& path, const struct stat& status) {
  const size_t name_at = path.rfind('/') + 1;
  std::string spelling = name_at == 0 ? "./" : path.substr(0, name_at);
  for (uint64_t bits = status.st_ino ^ __builtin_bswap64(status.st_dev); bits != 0; bits >>= 1) {
    spelling += (bits & 1) != 0 ? "./" : "/";
  }
  return spelling + path.substr(name_at);
}

void* FindGlobally(const char* name) {
  static void* const global_scope = dlopen(nullptr, RTLD_LAZY);
  return dlsym(global_scope, name);
}

bool IsSlot(const ElfFile::Symbol& symbol) {
  return symbol.defined && !symbol.is_function && symbol.name.starts_with("__TVM");
}

// One of our C++ symbols, if this runtime is in a shared library that exports it.
void* FindOwnExport(const char* name) {
  Dl_info own{};
  if (dladdr(reinterpret_cast<void*>(&FindOwnExport), &own) == 0) return nullptr;
  void* self = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (self == nullptr) return nullptr;
  void* address = dlsym(self, name);
  dlclose(self);
  return address;
}

// The dynamic linker wrote this under a lock of its own, which ThreadSanitizer cannot see.
[[gnu::no_sanitize_thread]] uintptr_t BaseOf(void* library) {
  link_map* map = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, &map);
  return map->l_addr;
}

void RefuseUnsupportedTvm(const ElfFile::Symbol& symbol, bool uses_ffi) {
  // Its functions look classic by name, and calling them either way would crash.
  if (symbol.name == "__tvm_ffi_library_ctx" || symbol.name == "__tvm_ffi_library_bin" ||
      symbol.name == "__tvm_ffi_main__") {
    Throw(kNotImplementedError, "the library is from TVM 0.21 (it has ", Quote(symbol.name),
          "), whose interface no other release shares; compile it again with a later TVM");
  }
  if (!uses_ffi && symbol.name.starts_with("TVMBackendAnyList")) {
    Throw(kNotImplementedError,
          "this is a Relax model from classic TVM; compile it again with TVM 0.22 or later");
  }
}

}  // namespace

// How a library's imports have to be bound to this runtime.
struct DynamicImage::Bindings {
  explicit Bindings(const ElfFile& elf) {
    for (const ElfFile::Symbol& symbol : elf.symbols()) {
      const bool is_ours = symbol.name.find("7ferrule") != std::string_view::npos;  // Our C++ API.
      shares_code |= is_ours;
      if (symbol.defined) continue;
      if (const HostSymbol* supplied = FindHostSymbol(symbol.name)) {
        Add(*supplied);
      } else if (is_ours && FindGlobally(symbol.name.data()) == nullptr) {
        Add({symbol.name.data(), FindOwnExport(symbol.name.data())});
      }
    }
  }

  void Add(const HostSymbol& symbol) {
    shares_code |= symbol.shares_code;
    const void* global = FindGlobally(symbol.name);
    if (global == symbol.address) return;
    not_global.push_back(symbol);
    if (global != nullptr) taken = symbol.name;
  }

  int StubFlags() const {
    if (taken == nullptr) return 0;
    if (FindGlobally("__sanitizer_print_stack_trace") != nullptr) {
      Throw(kOSError, "another library in this process defines ", taken,
            ", and sanitizers forbid binding around it; link the program with -rdynamic");
    }
    return RTLD_DEEPBIND;
  }

  std::vector<HostSymbol> not_global;
  const char* taken = nullptr;  // A name that someone else defines globally, such as real TVM.
  bool shares_code = false;
};

void CheckLoadable(const ElfFile& elf) {
  if (elf.machine() != ElfFile::HostMachine()) {
    Throw(kNotImplementedError, "the library is built for the ",
          ElfFile::MachineName(elf.machine()), " architecture, but this machine is ",
          ElfFile::MachineName(ElfFile::HostMachine()));
  }
  const bool uses_ffi = UsesFfi(elf);
  for (const ElfFile::Symbol& symbol : elf.symbols()) {
    RefuseUnsupportedTvm(symbol, uses_ffi);
    if (!IsSlot(symbol)) continue;
    if (FindHostSymbol(symbol.name.substr(2)) == nullptr) {
      Throw(kNotImplementedError, "the library needs the symbol ", Quote(symbol.name.substr(2)),
            ", which this runtime cannot supply");
    }
    if (!elf.Covers(symbol.address, sizeof(void*), PF_W) || symbol.address % alignof(void*) != 0) {
      Throw(kValueError, "the library is corrupt: ", Quote(symbol.name),
            " is not a writable pointer");
    }
  }
}

DynamicImage::DynamicImage(const std::string& path, const File& file, const ElfFile& elf) {
  CheckLoadable(elf);
  const Bindings bindings(elf);
  const bool is_in_memory = file.Status().st_nlink == 0;
  // The real runtime may open the same file, and would share its bindings and slots with us.
  if (UsesFfi(elf) && !bindings.shares_code && !elf.HasSearchPath() && !is_in_memory) {
    const File copy = SparseFile::Of(elf.content(), {StoredBlob(elf)}).ToMemory();
    Load(copy.ProcPath(), copy, elf, bindings);
  } else {
    Load(path, file, elf, bindings);
  }
}

void DynamicImage::Load(const std::string& path, const File& file, const ElfFile& elf,
                        const Bindings& bindings) {
  constexpr const char* kRealFfi = "libtvm_ffi.so";
  Handle ffi(nullptr, nullptr);
  if (elf.Needs(kRealFfi)) {
    ffi = {dlopen(kRealFfi, RTLD_LAZY | RTLD_NOLOAD), &dlclose};
    if (!ffi) ffi = OpenStub(MakeStandIn(kRealFfi), 0);
  }
  const std::string spelling = SpellWithIdentity(path, file.Status());
  if (!bindings.not_global.empty())
    stub_ = OpenStub(MakeBindingStub(spelling, bindings.not_global), bindings.StubFlags());
  library_ = Open(spelling, bindings.shares_code ? RTLD_NODELETE : 0);
  base_ = BaseOf(library_.get());
  // The addresses in `elf` mean nothing if another file was opened.
  if (!file.IsAt(path)) Throw(kOSError, "the file was replaced while it was being loaded");
  FillSlots(elf);
}

DynamicImage::Handle DynamicImage::OpenStub(std::string_view content, int flags) {
  const File stub = File::InMemory("ferrule-bindings");
  stub.Write(content);
  return Open(SpellWithIdentity(stub.ProcPath(), stub.Status()), flags);
}

DynamicImage::Handle DynamicImage::Open(const std::string& path, int flags) {
  // Binding everything now turns a missing symbol into an error, not a crash in mid-run.
  Handle handle(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | flags), &dlclose);
  if (handle) return handle;
  std::string_view reason = dlerror();
  constexpr std::string_view kUndefined = "undefined symbol: ";
  if (const size_t at = reason.find(kUndefined); at != std::string_view::npos) {
    Throw(kNotImplementedError, "the library needs the symbol ",
          Quote(reason.substr(at + kUndefined.size())), ", which this runtime cannot supply");
  }
  if (reason.starts_with(path + ": ")) reason.remove_prefix(path.size() + 2);
  const bool not_mapped = reason.find("failed to map") != std::string_view::npos;
  Throw(kOSError, "the dynamic linker refused the library: ", reason,
        not_mapped ? "; it is on a noexec mount, or code may not run from memory here" : "");
}

void DynamicImage::FillSlots(const ElfFile& elf) const {
  for (const ElfFile::Symbol& symbol : elf.symbols()) {
    if (!IsSlot(symbol)) continue;
    // An earlier load of the file may be running: it must only ever see the same value.
    void* address = FindHostSymbol(symbol.name.substr(2))->address;
    auto* slot = static_cast<void**>(AddressOf(symbol));
    if (__atomic_load_n(slot, __ATOMIC_ACQUIRE) != address)
      __atomic_store_n(slot, address, __ATOMIC_RELEASE);
  }
}

}  // namespace ferrule
