#include "model/tar_archive.h"

#include <optional>

#include "core/parse_number.h"
#include "core/strings.h"
#include "ferrule/module/binary_io.h"

namespace ferrule {
namespace {

constexpr size_t kBlock = 512;

std::string_view UpToNul(std::string_view text) { return text.substr(0, text.find('\0')); }

class Header {
 public:
  explicit Header(std::string_view block) : block_(block) {}

  bool is_end() const { return block_.find_first_not_of('\0') == std::string_view::npos; }
  char type() const { return block_[156]; }

  bool has_valid_checksum() const {
    uint64_t sum = 0;
    for (size_t i = 0; i < kBlock; ++i)
      sum += i >= 148 && i < 156 ? ' ' : static_cast<unsigned char>(block_[i]);
    return Number(148, 8) == sum;
  }

  std::optional<uint64_t> size() const { return Number(124, 12); }

  std::string name() const {
    // Only POSIX's form has a prefix; GNU's keeps other things there.
    const std::string_view prefix =
        UpToNul(block_.substr(257, 6)) == "ustar" ? UpToNul(block_.substr(345, 155)) : "";
    return StrCat(prefix, prefix.empty() ? "" : "/", UpToNul(block_.substr(0, 100)));
  }

 private:
  // Octal text, or big-endian bytes if the first has its top bit set.
  std::optional<uint64_t> Number(size_t at, size_t width) const {
    const std::string_view field = block_.substr(at, width);
    if (field[0] != '\x80') return ParseNumber<uint64_t>(Trim(UpToNul(field)), 8);
    uint64_t value = 0;
    for (const unsigned char byte : field.substr(1)) {
      if (value >> 56 != 0) return std::nullopt;
      value = value << 8 | byte;
    }
    return value;
  }

  std::string_view block_;
};

// What an extension entry says about the entry after it.
struct Overrides {
  // Records are "LENGTH KEY=VALUE\n".
  void ReadPax(std::string_view records) {
    while (!records.empty()) {
      const size_t space = records.find(' ');
      const size_t length = ParseNumber<size_t>(records.substr(0, space)).value_or(0);
      if (length > records.size() || space >= length || length - space < 2)
        Throw(kValueError, "the tar archive is corrupt: bad pax record");
      const std::string_view record = records.substr(space + 1, length - space - 2);
      if (record.starts_with("path=")) name = record.substr(5);
      if (record.starts_with("size=")) size = ParseNumber<uint64_t>(record.substr(5));
      records.remove_prefix(length);
    }
  }

  std::optional<std::string> name;
  std::optional<uint64_t> size;
};

}  // namespace

bool IsTar(std::string_view content) {
  return content.size() >= kBlock && Header(content.substr(0, kBlock)).has_valid_checksum();
}

std::map<std::string, Bytes> ReadTar(const Bytes& content) {
  std::map<std::string, Bytes> files;
  BinaryReader reader(content);
  for (Overrides next;;) {
    const Bytes block = reader.ReadBytes(kBlock);
    const Header header(block);
    if (header.is_end()) return files;
    const std::optional<uint64_t> size = next.size ? next.size : header.size();
    if (!header.has_valid_checksum() || !size)
      Throw(kValueError, "the tar archive is corrupt: an entry's header is damaged");
    const Bytes data = reader.ReadBytes(*size);
    reader.ReadBytes(-*size % kBlock);

    if (header.type() == 'x') {
      next.ReadPax(data);
    } else if (header.type() == 'L') {
      next.name = UpToNul(data);
    } else {
      const std::string name = std::exchange(next, {}).name.value_or(header.name());
      // As when unpacking, a later entry replaces an earlier one of the same name.
      if (header.type() == '0' || header.type() == '\0')
        files.insert_or_assign(name.substr(name.starts_with("./") ? 2 : 0), data);
    }
  }
}

}  // namespace ferrule
