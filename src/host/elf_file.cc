#include "host/elf_file.h"

#include <algorithm>

namespace ferrule {
namespace {

constexpr uint16_t kMaxSegments = 256;

[[noreturn]] void ThrowCorrupt(std::string_view what) {
  Throw(kValueError, "the library is corrupt: ", what);
}

}  // namespace

uint16_t ElfFile::HostMachine() {
#if defined(__x86_64__)
  return EM_X86_64;
#elif defined(__aarch64__)
  return EM_AARCH64;
#elif defined(__riscv)
  return EM_RISCV;
#else
#error "Name this architecture's ELF machine here."
#endif
}

std::string ElfFile::MachineName(uint16_t machine) {
  switch (machine) {
    case EM_X86_64:
      return "x86-64";
    case EM_AARCH64:
      return "aarch64";
    case EM_386:
      return "x86";
    case EM_ARM:
      return "Arm";
    case EM_RISCV:
      return "RISC-V";
    default:
      return StrCat("ELF machine ", machine);
  }
}

ElfFile::ElfFile(Bytes content) : content_(std::move(content)) {
  ReadHeader();
  ReadSegments();
  ReadSymbols();
}

void ElfFile::ReadHeader() {
  if (content_.empty()) Throw(kValueError, "the file is empty");
  if (!HasMagic(content_))
    Throw(kValueError, "the file is not a shared library: it has no ELF header");
  header_ = LoadUnaligned<Elf64_Ehdr>(FileRange(0, sizeof(Elf64_Ehdr)).data());
  const bool little_endian = header_.e_ident[EI_DATA] == ELFDATA2LSB;
  if (!little_endian || header_.e_ident[EI_CLASS] != ELFCLASS64) {
    Throw(kNotImplementedError, "the library is built for a ",
          little_endian ? "32-bit architecture, " + MachineName(machine())
                        : "big-endian architecture",
          ", but this machine is ", MachineName(HostMachine()));
  }
  if (header_.e_type == ET_REL) {
    Throw(kValueError,
          "the file is an unlinked object; link it with `cc -shared`, or into your program");
  }
  if (header_.e_type != ET_DYN) Throw(kValueError, "the file is a program, not a shared library");
  if (header_.e_phentsize != sizeof(Elf64_Phdr) || header_.e_phnum > kMaxSegments)
    ThrowCorrupt("bad segment table");
  // Section headers come last, so this notices a cut anywhere.
  FileRange(header_.e_shoff, uint64_t{header_.e_shnum} * header_.e_shentsize);
}

void ElfFile::ReadSegments() {
  const std::string_view table = FileRange(header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr));
  Elf64_Phdr dynamic{};
  for (size_t at = 0; at < table.size(); at += sizeof(Elf64_Phdr)) {
    const auto segment = LoadUnaligned<Elf64_Phdr>(table.data() + at);
    if (segment.p_type == PT_DYNAMIC) dynamic = segment;
    if (segment.p_type != PT_LOAD) continue;
    // The dynamic linker would map a missing part and die on touching it.
    FileRange(segment.p_offset, segment.p_filesz);
    if (segment.p_filesz > segment.p_memsz) ThrowCorrupt("a segment is smaller than its content");
    loads_.push_back(segment);
  }
  if (dynamic.p_type != PT_DYNAMIC) ThrowCorrupt("no dynamic section");
  for (uint64_t at = dynamic.p_vaddr;; at += sizeof(Elf64_Dyn)) {
    const auto entry = ValueAt<Elf64_Dyn>(at);
    if (entry.d_tag == DT_NULL) break;
    tags_[entry.d_tag] = entry.d_un.d_val;
    if (entry.d_tag == DT_NEEDED) needed_.push_back(entry.d_un.d_val);
  }
  if ((Tag(DT_FLAGS_1) & DF_1_PIE) != 0)
    Throw(kValueError, "the file is a program, not a shared library");
}

void ElfFile::ReadSymbols() {
  const std::string_view names = BytesAt(Tag(DT_STRTAB), Tag(DT_STRSZ));
  if (!names.ends_with('\0')) ThrowCorrupt("the symbol names have no end");
  const std::string_view table = BytesAt(Tag(DT_SYMTAB), CountSymbols() * sizeof(Elf64_Sym));
  for (size_t at = 0; at < table.size(); at += sizeof(Elf64_Sym)) {
    const auto raw = LoadUnaligned<Elf64_Sym>(table.data() + at);
    if (raw.st_name >= names.size()) ThrowCorrupt("a symbol's name is out of range");
    const bool local = ELF64_ST_BIND(raw.st_info) == STB_LOCAL;
    const int type = ELF64_ST_TYPE(raw.st_info);
    const Symbol symbol = {local ? "" : names.data() + raw.st_name, raw.st_value, raw.st_size,
                           raw.st_shndx != SHN_UNDEF,

                           type == STT_FUNC};
    if (symbol.defined && symbol.is_function && !Covers(symbol.address, symbol.size, PF_X)) {
      ThrowCorrupt(Quote(symbol.name) + " lies outside the code");
    }
    symbols_.push_back(symbol);
  }
}

// Only the hash tables tell how many symbols there are.
uint64_t ElfFile::CountSymbols() const {
  if (Tag(DT_HASH) != 0) return ValueAt<uint32_t>(Tag(DT_HASH) + 4);
  struct GnuHashHeader {
    uint32_t buckets, first_hashed, bloom_words, bloom_shift;
  };
  if (Tag(DT_GNU_HASH) == 0) ThrowCorrupt("no symbol hash table");
  const auto hash = ValueAt<GnuHashHeader>(Tag(DT_GNU_HASH));
  const uint64_t buckets = Tag(DT_GNU_HASH) + sizeof(hash) + uint64_t{8} * hash.bloom_words;
  uint64_t last = 0;
  for (uint64_t i = 0; i < hash.buckets; ++i)
    last = std::max<uint64_t>(last, ValueAt<uint32_t>(buckets + 4 * i));
  if (last < hash.first_hashed) {
    // With nothing exported the table is silent; linkers put the names right after the symbols.
    const uint64_t gap = Tag(DT_STRTAB) > Tag(DT_SYMTAB) ? Tag(DT_STRTAB) - Tag(DT_SYMTAB) : 0;
    return Tag(DT_GNU_HASH) < Tag(DT_SYMTAB) && hash.first_hashed == 1 ? gap / sizeof(Elf64_Sym)
                                                                       : hash.first_hashed;
  }
  const uint64_t chains = buckets + uint64_t{4} * hash.buckets;
  while ((ValueAt<uint32_t>(chains + 4 * (last - hash.first_hashed)) & 1) == 0) ++last;
  return last + 1;
}

bool ElfFile::Covers(uint64_t address, uint64_t size, uint32_t flags) const {
  return std::any_of(loads_.begin(), loads_.end(), [&](const Elf64_Phdr& segment) {
    const uint64_t at = address - segment.p_vaddr;
    return (segment.p_flags & flags) == flags && at <= segment.p_memsz &&
           size <= segment.p_memsz - at;
  });
}

bool ElfFile::Needs(std::string_view name) const {
  return std::ranges::any_of(needed_,
                             [&](uint64_t at) { return StringAt(Tag(DT_STRTAB) + at) == name; });
}

std::string_view ElfFile::StringAt(uint64_t address) const {
  const std::string_view bytes = BytesFrom(address);
  return BytesAt(address, bytes.find('\0'));
}

std::map<uint64_t, uint64_t> ElfFile::InternalPointers() const {
  std::map<uint64_t, uint64_t> pointers;
  const std::string_view table = BytesAt(Tag(DT_RELA), Tag(DT_RELASZ));
  for (size_t at = 0; at + sizeof(Elf64_Rela) <= table.size(); at += sizeof(Elf64_Rela)) {
    const auto relocation = LoadUnaligned<Elf64_Rela>(table.data() + at);
    const size_t symbol = ELF64_R_SYM(relocation.r_info);
    if (symbol < symbols_.size() && (symbol == 0 || symbols_[symbol].defined)) {
      pointers[relocation.r_offset] =
          symbols_[symbol].address + static_cast<uint64_t>(relocation.r_addend);
    }
  }
  return pointers;
}

std::string_view ElfFile::FileRange(uint64_t offset, uint64_t size) const {
  if (offset > content_.size() || size > content_.size() - offset) {
    Throw(kValueError, "the library is truncated: it has ", content_.size(), " bytes but needs ",
          offset + size);
  }
  return content_.view().substr(offset, size);
}

std::string_view ElfFile::BytesFrom(uint64_t address) const {
  for (const Elf64_Phdr& segment : loads_) {
    const uint64_t at = address - segment.p_vaddr;
    if (at < segment.p_filesz) return FileRange(segment.p_offset + at, segment.p_filesz - at);
  }
  return "";
}

std::string_view ElfFile::BytesAt(uint64_t address, uint64_t size) const {
  const std::string_view bytes = BytesFrom(address);
  if (size > bytes.size()) ThrowCorrupt("it refers to data outside its segments");
  return bytes.substr(0, size);
}

uint64_t ElfFile::Tag(int64_t tag) const {
  const auto found = tags_.find(tag);
  return found != tags_.end() ? found->second : 0;
}

}  // namespace ferrule
