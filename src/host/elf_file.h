#ifndef FERRULE_HOST_ELF_FILE_H_
#define FERRULE_HOST_ELF_FILE_H_

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/align.h"
#include "ferrule/core/string.h"

namespace ferrule {

// A checked view of a 64-bit shared library's bytes, for any architecture. It runs no code.
class ElfFile {
 public:
  struct Symbol {
    std::string_view name;
    uint64_t address;
    uint64_t size;
    bool defined;

    bool is_function;
  };

  static bool HasMagic(std::string_view content) { return content.starts_with(ELFMAG); }
  static uint16_t HostMachine();
  static std::string MachineName(uint16_t machine);

  // Throws, naming the cause, for anything but a whole shared library.
  explicit ElfFile(Bytes content);

  uint16_t machine() const { return header_.e_machine; }
  const Bytes& content() const { return content_; }
  const std::vector<Symbol>& symbols() const { return symbols_; }

  // Does it depend on the library with this name?
  bool Needs(std::string_view name) const;
  // Does it say where to look for those that it depends on?
  bool HasSearchPath() const { return tags_.contains(DT_RUNPATH) || tags_.contains(DT_RPATH); }

  // Does one segment with all of `flags` cover this range of addresses?
  bool Covers(uint64_t address, uint64_t size, uint32_t flags) const;
  // The stored bytes at an address.
  std::string_view BytesAt(uint64_t address, uint64_t size) const;
  Bytes Share(uint64_t address, uint64_t size) const {
    return Bytes::View(BytesAt(address, size), content_);
  }
  std::string_view StringAt(uint64_t address) const;
  // To the end of the segment; empty if nothing is stored there.
  std::string_view BytesFrom(uint64_t address) const;
  template <typename T>
  T ValueAt(uint64_t address) const {
    return LoadUnaligned<T>(BytesAt(address, sizeof(T)).data());
  }

  // For each pointer variable that points into the library itself, its address and its target.
  std::map<uint64_t, uint64_t> InternalPointers() const;

 private:
  std::string_view FileRange(uint64_t offset, uint64_t size) const;

  uint64_t Tag(int64_t tag) const;
  uint64_t CountSymbols() const;
  void ReadHeader();
  void ReadSegments();
  void ReadSymbols();

  Bytes content_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> loads_;
  std::map<int64_t, uint64_t> tags_;
  std::vector<uint64_t> needed_;  // Offsets of names.
  std::vector<Symbol> symbols_;   // By index, the null symbol included.
};

}  // namespace ferrule

#endif  // FERRULE_HOST_ELF_FILE_H_
