

#include "ferrule/core/registry.h"
#include "host/dynamic_image.h"
#include "host/library.h"

namespace ferrule {
namespace {

// Only the file's own symbols count: dlsym would also find those of libc, and cannot tell code
// from data.
class SharedLibrary final : public Library {
 public:
  SharedLibrary(const std::string& path, const File& file, const ElfFile& elf)
      : elf_(elf), image_(path, file, elf), symbols_(elf) {
    for (const ElfFile::Symbol& symbol : elf.symbols()) {
      if (!symbol.defined || !elf.Covers(symbol.address, symbol.size, PF_R)) continue;
      symbols_.Add(symbol.name, {image_.AddressOf(symbol), symbol.size, symbol.is_function});
    }
    // It is kept only for its module tree and for saving; a small one is cheaper left as it is.
    if (elf.content().size() > (4 << 20)) Evict(elf.content());
  }

  Symbol Find(std::string_view name) const override { return symbols_.Find(name); }
  Array<String> FunctionNames() const override { return symbols_.FunctionNames(); }

  const ElfFile* file() const override { return &elf_; }
  Bytes Read(const void* address, size_t size) const override {
    return elf_.Share(reinterpret_cast<uintptr_t>(address) - image_.base(), size);
  }

 private:
  ElfFile elf_;
  DynamicImage image_;
  SymbolTable symbols_;
};

Module LoadInFormat(const std::string& path, std::string_view format) {
  const std::string loader_name = FileLoaderName(path, format);
  if (const PackedFunc loader = Registry::Find(loader_name)) return loader(path, format);
  if (!format.empty() && format != "so" && format != "dll" && format != "dylib" &&
      format != "dso") {
    Throw(kValueError, "unknown format ", Quote(format), ": no loader is registered as ",
          Quote(loader_name));
  }
  return LoadLibraryModule(OpenSharedLibrary(path));
}

}  // namespace

std::string FileLoaderName(std::string_view path, std::string_view format) {
  return StrCat("runtime.module.loadfile_",
                format.empty() ? path.substr(path.find_last_of("./") + 1) : format);
}

ObjectPtr<Library> OpenSharedLibrary(const std::string& path) {
  constexpr int kMostAttempts = 100;
  for (int attempt = 1;; ++attempt) {
    const File file = File::OpenRegular(path);
    try {
      return make_object<SharedLibrary>(path, file, ElfFile(file.Content()));
    } catch (const Error&) {
      // A rename may have put a new file there in the meantime.
      if (file.IsAt(path) || attempt == kMostAttempts) throw;
    }
  }
}

Module Module::LoadFromFile(const std::string& path, std::string_view format) {
  return InContext([&] { return LoadInFormat(path, format); },
                   [&] { return "loading " + Quote(path); });
}

}  // namespace ferrule
