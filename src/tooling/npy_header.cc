#include "tooling/npy_header.h"

#include <set>

#include "core/parse_number.h"
#include "core/strings.h"
#include "ferrule/device/tensor_layout.h"

namespace ferrule {
namespace {

class LiteralReader {
 public:
  explicit LiteralReader(std::string_view text) : rest_(Trim(text)) {}

  bool at_end() const { return rest_.empty(); }

  bool Accept(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    Take(token.size());
    return true;
  }

  void Expect(std::string_view token) {
    if (!Accept(token)) Fail(Quote(token));
  }

  std::string_view ReadString() {
    const bool quoted = rest_.starts_with('\'') || rest_.starts_with('"');
    const size_t end = quoted ? rest_.find(rest_[0], 1) : std::string_view::npos;
    if (end == std::string_view::npos) Fail("a string");
    return Take(end + 1).substr(1, end - 1);
  }

  bool ReadBool() {
    if (Accept("True")) return true;
    if (!Accept("False")) Fail("True or False");
    return false;
  }

  int64_t ReadExtent() {
    const size_t length = std::min(rest_.size(), rest_.find_first_not_of("0123456789"));
    const auto extent = ParseNumber<int64_t>(rest_.substr(0, length));
    if (!extent) Fail("a dimension");
    Take(length);
    Accept("L");  // Python 2's long integers.
    return *extent;
  }

  // Items up to `close`, separated by commas; a last comma is optional.
  template <typename ReadItem>
  void ReadItems(std::string_view close, ReadItem read_item) {
    while (!Accept(close)) {
      read_item();
      if (!Accept(",")) return Expect(close);
    }
  }

  [[noreturn]] void Fail(std::string_view expected) const {
    Throw(kValueError, "the .npy header is malformed: expected ", expected, " at ",
          Quote(rest_.substr(0, 20)));
  }

 private:
  std::string_view Take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_ = Trim(rest_.substr(size));
    return taken;
  }

  std::string_view rest_;
};

}  // namespace

NpyFields NpyFields::Parse(std::string_view text) {
  NpyFields fields;
  std::set<std::string_view> missing = {"descr", "fortran_order", "shape"};
  LiteralReader reader(text);
  reader.Expect("{");
  reader.ReadItems("}", [&] {
    const std::string_view key = reader.ReadString();
    if (missing.erase(key) == 0)
      Throw(kValueError, "the .npy header has an unknown or repeated key, ", Quote(key));
    reader.Expect(":");
    if (key == "descr") {
      if (reader.Accept("["))
        Throw(kTypeError, "the array has a structured dtype; save each field as its own array");
      fields.descr = reader.ReadString();
    } else if (key == "fortran_order") {
      fields.fortran_order = reader.ReadBool();
    } else {
      reader.Expect("(");
      reader.ReadItems(")", [&] { fields.shape.push_back(reader.ReadExtent()); });
    }
  });
  if (!reader.at_end()) reader.Fail("the end");
  if (!missing.empty()) Throw(kValueError, "the .npy header has no ", Quote(*missing.begin()));
  return fields;
}

}  // namespace ferrule
