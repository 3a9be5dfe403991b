#ifndef FERRULE_HOST_DYNAMIC_IMAGE_H_
#define FERRULE_HOST_DYNAMIC_IMAGE_H_

#include <cstdint>
#include <memory>
#include <string>

#include "host/elf_file.h"
#include "module/file.h"

namespace ferrule {

// Throws unless this machine and runtime can run the library's code.
void CheckLoadable(const ElfFile& elf);

// A shared library in memory, with every import bound and every runtime slot filled.
class DynamicImage {
 public:
  // `elf` is the content of `file`, which is open as `path`.
  DynamicImage(const std::string& path, const File& file, const ElfFile& elf);

  uintptr_t base() const { return base_; }
  void* AddressOf(const ElfFile::Symbol& symbol) const {
    return reinterpret_cast<void*>(base_ + symbol.address);
  }

 private:
  struct Bindings;
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  static Handle Open(const std::string& path, int flags);
  static Handle OpenStub(std::string_view content, int flags);
  void Load(const std::string& path, const File& file, const ElfFile& elf,
            const Bindings& bindings);
  void FillSlots(const ElfFile& elf) const;

  Handle stub_{nullptr, nullptr};
  Handle library_{nullptr, nullptr};
  uintptr_t base_ = 0;
};

}  // namespace ferrule

#endif  // FERRULE_HOST_DYNAMIC_IMAGE_H_
