#include "module/mapped_memory.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "module/file.h"

namespace ferrule {
namespace {

struct Mapping final : Object {
  FERRULE_OBJECT(Mapping, Object, "ferrule.Mapping");

  ~Mapping() {
    if (address != MAP_FAILED) munmap(address, size);
  }

  void* address = MAP_FAILED;
  size_t size = 0;
  Access access = Access::kReadOnly;
};

// Addresses whose pages can be dropped, because the kernel will read them from a file again.
struct CleanRange {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  static CleanRange Of(const void* data, size_t size) {
    return {reinterpret_cast<uintptr_t>(data), reinterpret_cast<uintptr_t>(data) + size};
  }
};

// The read-only segment of a loaded library or program that holds `wanted`, if there is one.
CleanRange SegmentAround(CleanRange wanted) {
  const auto search = [](dl_phdr_info* library, size_t, void* data) -> int {
    CleanRange& range = *static_cast<CleanRange*>(data);
    CleanRange found;
    for (const Elf64_Phdr& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      const uintptr_t begin = library->dlpi_addr + segment.p_vaddr;
      // Code is left alone: some programs move it to anonymous huge pages, which would be lost.
      if (segment.p_type == PT_LOAD && segment.p_flags == PF_R && begin <= range.begin &&
          range.end <= begin + segment.p_filesz) {
        found = {begin, begin + segment.p_filesz};
      }
      if (segment.p_type != PT_DYNAMIC) continue;
      for (const auto* tag = reinterpret_cast<const Elf64_Dyn*>(begin); tag->d_tag != DT_NULL;
           ++tag) {
        // The dynamic linker has written to this library's read-only pages.
        if (tag->d_tag == DT_TEXTREL ||
            (tag->d_tag == DT_FLAGS && (tag->d_un.d_val & DF_TEXTREL) != 0))
          return 0;
      }
    }
    if (found.end != 0) range = found;
    return found.end != 0 ? 1 : 0;
  };
  return dl_iterate_phdr(search, &wanted) != 0 ? wanted : CleanRange();
}

CleanRange CleanRangeAround(const Bytes& bytes) {
  const CleanRange own = CleanRange::Of(bytes.data(), bytes.size());
  const ObjectRef* owner = &bytes;
  while (const auto* view = owner->as<BytesNode>()) owner = &view->owner;
  const auto* mapping = owner->as<Mapping>();
  if (mapping == nullptr) return SegmentAround(own);
  return mapping->access == Access::kReadOnly ? CleanRange::Of(mapping->address, mapping->size)
                                              : own;
}

template <typename Consume>
void ConsumeAndEvict(const Bytes& source, Consume consume) {
  constexpr size_t kSmallestEvicted = 16 << 10;
  // One fault can map this much around it, so whole blocks are dropped.
  constexpr size_t kBlock = 2 << 20;
  const CleanRange clean =
      source.size() >= kSmallestEvicted ? CleanRangeAround(source) : CleanRange();
  const auto page = static_cast<uintptr_t>(getpagesize());
  for (std::string_view rest = source; !rest.empty();) {
    const auto at = reinterpret_cast<uintptr_t>(rest.data());
    const uintptr_t block = at - at % kBlock;
    const std::string_view chunk = rest.substr(0, block + kBlock - at);
    consume(chunk);
    rest.remove_prefix(chunk.size());
    const uintptr_t first = (std::max(block, clean.begin) + page - 1) / page * page;
    const uintptr_t last = std::min(block + kBlock, clean.end) / page * page;
    if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_DONTNEED);
  }
}

}  // namespace

Bytes MapFile(int descriptor, size_t size, Access access) {
  auto mapping = make_object<Mapping>();
  mapping->address =
      mmap(nullptr, size, access == Access::kReadOnly ? PROT_READ : PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
  if (mapping->address == MAP_FAILED) ThrowSystemError("cannot map the file");
  mapping->size = size;
  mapping->access = access;
  const std::string_view content(static_cast<const char*>(mapping->address), size);
  return Bytes::View(content, std::move(mapping));
}

void CopyAndEvict(const Bytes& source, void* destination) {
  ConsumeAndEvict(source, [&](std::string_view chunk) {
    std::memcpy(static_cast<char*>(destination) + (chunk.data() - source.data()), chunk.data(),
                chunk.size());
  });
}

void Evict(const Bytes& source) {
  ConsumeAndEvict(source, [](std::string_view /*chunk*/) {});
}

void WriteAndEvict(const Bytes& source, const File& destination) {
  ConsumeAndEvict(source, [&](std::string_view chunk) { destination.Write(chunk); });
}

}  // namespace ferrule
