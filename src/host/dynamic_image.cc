#include "host/dynamic_image.h"

#include <dlfcn.h>
#include <link.h>

#include <vector>

#include "host/binding_stub.h"
#include "host/host_symbols.h"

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

// How a library's imports have to be bound to this runtime.
struct Bindings {
  explicit Bindings(const ElfFile& elf) {
    for (const ElfFile::Symbol& symbol : elf.symbols()) {
      shares_code |= symbol.name.find("7ferrule") != std::string_view::npos;  // Our C++ API.
      const HostSymbol* ours = symbol.defined ? nullptr : FindHostSymbol(symbol.name);
      if (ours == nullptr) continue;
      shares_code |= ours->shares_code;
      const void* global = FindGlobally(ours->name);
      if (global != ours->address) not_global.push_back(*ours);
      if (global != ours->address && global != nullptr) taken = ours->name;
    }
  }

  std::vector<HostSymbol> not_global;
  const char* taken = nullptr;  // A name that someone else defines globally, such as real TVM.
  bool shares_code = false;
};

int StubFlags(const Bindings& bindings) {
  if (bindings.taken == nullptr) return 0;
  if (FindGlobally("__sanitizer_print_stack_trace") != nullptr) {
    Throw(kOSError, "another library in this process defines ", bindings.taken,
          ", and sanitizers forbid binding around it; link the program with -rdynamic");
  }
  return RTLD_DEEPBIND;
}

}  // namespace

void CheckLoadable(const ElfFile& elf) {
  if (elf.machine() != ElfFile::HostMachine()) {
    Throw(kNotImplementedError, "the library is built for the ",
          ElfFile::MachineName(elf.machine()), " architecture, but this machine is ",
          ElfFile::MachineName(ElfFile::HostMachine()));
  }
  for (const ElfFile::Symbol& symbol : elf.symbols()) {
    // Functions of these look classic by name, and calling them that way would crash.
    if (symbol.name.starts_with("__tvm_ffi_") || symbol.name.starts_with("__TVMFFI") ||
        symbol.name.starts_with("TVMFFI")) {
      Throw(kNotImplementedError,
            "the library uses the tvm-ffi interface of TVM 0.21 or later (it has ",
            Quote(symbol.name), "); only classic TVM is supported");
    }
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
  const std::string spelling = SpellWithIdentity(path, file.Status());
  const Bindings bindings(elf);
  if (!bindings.not_global.empty()) {
    const File stub = File::InMemory("ferrule-bindings");
    stub.Write(MakeBindingStub(spelling, bindings.not_global));
    stub_ = Open(SpellWithIdentity(stub.ProcPath(), stub.Status()), StubFlags(bindings));
  }
  library_ = Open(spelling, bindings.shares_code ? RTLD_NODELETE : 0);
  link_map* map = nullptr;
  dlinfo(library_.get(), RTLD_DI_LINKMAP, &map);
  base_ = map->l_addr;
  // The addresses in `elf` mean nothing if another file was opened.
  if (!file.IsAt(path)) Throw(kOSError, "the file was replaced while it was being loaded");
  FillSlots(elf);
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
  Throw(kOSError, "the dynamic linker refused the library: ", reason);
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
