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
};

bool IsInMappedFile(const Bytes& bytes) {
  const ObjectRef* owner = &bytes;
  while (const auto* view = owner->as<BytesNode>()) owner = &view->owner;
  return owner->as<Mapping>() != nullptr;
}

bool IsInReadOnlySegment(std::string_view bytes) {
  const auto contains = [](dl_phdr_info* library, size_t, void* data) -> int {
    const std::string_view range = *static_cast<std::string_view*>(data);
    return std::any_of(
        library->dlpi_phdr, library->dlpi_phdr + library->dlpi_phnum, [&](const auto& segment) {
          const uintptr_t at =
              reinterpret_cast<uintptr_t>(range.data()) - library->dlpi_addr - segment.p_vaddr;
          // Code is left alone: some programs move it to anonymous huge pages, which would be lost.
          return segment.p_type == PT_LOAD && segment.p_flags == PF_R && at < segment.p_filesz &&
                 range.size() <= segment.p_filesz - at;
        });
  };
  return dl_iterate_phdr(contains, &bytes) != 0;
}

template <typename Consume>
void ConsumeAndEvict(const Bytes& source, Consume consume) {
  constexpr size_t kSmallestEvicted = 64 << 10;
  constexpr size_t kChunk = 2 << 20;
  const std::string_view bytes = source.view();
  const bool evict =
      bytes.size() >= kSmallestEvicted && (IsInMappedFile(source) || IsInReadOnlySegment(bytes));
  const auto page = static_cast<uintptr_t>(getpagesize());
  const auto start = reinterpret_cast<uintptr_t>(bytes.data());
  for (size_t done = 0; done < bytes.size();) {
    // Aligned chunks, since the kernel maps neighbouring pages back in on a fault.
    const std::string_view chunk = bytes.substr(done, kChunk - (start + done) % kChunk);
    consume(chunk);
    const uintptr_t first = (start + done + page - 1) / page * page;
    done += chunk.size();
    const uintptr_t last = (start + done) / page * page;
    if (evict && first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_DONTNEED);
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
  const std::string_view content(static_cast<const char*>(mapping->address), size);
  return Bytes::View(content, std::move(mapping));
}

void CopyAndEvict(const Bytes& source, void* destination) {
  ConsumeAndEvict(source, [&](std::string_view chunk) {
    std::memcpy(static_cast<char*>(destination) + (chunk.data() - source.data()), chunk.data(),
                chunk.size());
  });
}

void WriteAndEvict(const Bytes& source, const File& destination) {
  ConsumeAndEvict(source, [&](std::string_view chunk) { destination.Write(chunk); });
}

}  // namespace ferrule
