#include "host/binding_stub.h"

#include <elf.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <vector>

#include "host/elf_file.h"

namespace ferrule {
namespace {

// The start of the file; the symbols, their hash table and their names follow.
struct Headers {
  Elf64_Ehdr file;
  std::array<Elf64_Phdr, 3> segments;
  std::array<Elf64_Dyn, 7> dynamic;
};

template <typename T>
std::string_view BytesOf(const T* items, size_t count) {
  return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

// `tag` says what `name` is to the stub.
std::string MakeStub(int64_t tag, const std::string& name, std::span<const HostSymbol> symbols) {
  std::string names = '\0' + name + '\0';
  std::vector<Elf64_Sym> table(1);
  // One bucket, whose chain runs from the last symbol down to the null one.
  const auto count = static_cast<uint32_t>(symbols.size());
  std::vector<uint32_t> hash = {1, count + 1, count, 0};
  for (const HostSymbol& symbol : symbols) {
    hash.push_back(table.size() - 1);
    table.push_back({static_cast<uint32_t>(names.size()), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                     STV_DEFAULT, SHN_ABS, reinterpret_cast<uintptr_t>(symbol.address), 0});
    names.append(symbol.name).push_back('\0');
  }

  const uint64_t hash_at = sizeof(Headers) + table.size() * sizeof(Elf64_Sym);
  const uint64_t names_at = hash_at + hash.size() * sizeof(uint32_t);
  const uint64_t size = names_at + names.size();
  constexpr uint64_t kDynamicAt = offsetof(Headers, dynamic);
  constexpr uint64_t kDynamicSize = sizeof(Headers::dynamic);

  Headers headers{};
  headers.file = {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                  ET_DYN,
                  ElfFile::HostMachine(),
                  EV_CURRENT,
                  0,
                  offsetof(Headers, segments),
                  0,
                  0,
                  sizeof(Elf64_Ehdr),
                  sizeof(Elf64_Phdr),
                  3,
                  0,
                  0,
                  0};
  headers.segments = {{
      {PT_LOAD, PF_R | PF_W, 0, 0, 0, size, size, static_cast<uint64_t>(getpagesize())},
      {PT_DYNAMIC, PF_R | PF_W, kDynamicAt, kDynamicAt, kDynamicAt, kDynamicSize, kDynamicSize, 8},
      {PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 16},  // Or the stack would be made executable.
  }};
  headers.dynamic = {{
      {tag, {1}},
      {DT_SYMTAB, {sizeof(Headers)}},
      {DT_SYMENT, {sizeof(Elf64_Sym)}},
      {DT_HASH, {hash_at}},
      {DT_STRTAB, {names_at}},
      {DT_STRSZ, {names.size()}},
      {DT_NULL, {0}},
  }};
  return StrCat(BytesOf(&headers, 1), BytesOf(table.data(), table.size()),
                BytesOf(hash.data(), hash.size()), names);
}

}  // namespace

std::string MakeBindingStub(const std::string& path, std::span<const HostSymbol> symbols) {
  return MakeStub(DT_NEEDED, path, symbols);
}

std::string MakeStandIn(const std::string& soname) { return MakeStub(DT_SONAME, soname, {}); }

}  // namespace ferrule
