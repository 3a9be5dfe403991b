#include "ferrule/tooling/flags.h"

#include <algorithm>
#include <optional>

#include "core/strings.h"
#include "module/file.h"

namespace ferrule {
namespace {

// Files that include each other twice would otherwise be read exponentially often.
constexpr int kMostFlagFiles = 1024;

class Normalizer {
 public:
  explicit Normalizer(std::span<const std::string> switches) : switches_(switches) {}

  void AddArguments(std::span<const std::string> arguments) {
    for (auto at = arguments.begin(); at != arguments.end(); ++at) {
      if (*at == "--") {
        result.insert(result.end(), at, arguments.end());
        return;
      }
      if (!at->starts_with("--")) {
        result.push_back(*at);
        continue;
      }
      const size_t equals = at->find('=');
      const std::string name = NameOf(std::string_view(*at).substr(0, equals));
      std::optional<std::string_view> value;
      if (equals != std::string::npos) {
        value = std::string_view(*at).substr(equals + 1);
      } else if (!IsSwitch(name) && at + 1 != arguments.end() && !(at + 1)->starts_with("--")) {
        value = *++at;
      }
      AddFlag(name, value, 0);
    }
  }

  std::vector<std::string> result;

 private:
  static std::string NameOf(std::string_view flag) {
    std::string name(flag);
    std::replace(name.begin(), name.end(), '_', '-');
    return name;
  }

  bool IsSwitch(const std::string& name) const {
    return std::find(switches_.begin(), switches_.end(), name) != switches_.end();
  }

  void AddFlag(const std::string& name, std::optional<std::string_view> value, int depth) {
    if (IsSwitch(name)) return result.push_back(value ? StrCat(name, "=", *value) : name);
    if (!value) Throw(kValueError, Quote(name), " needs a value, or is not a flag");
    if (name == "--flagfile") return AddFile(std::string(*value), depth + 1);
    result.push_back(name);
    result.emplace_back(*value);
  }

  void AddFile(const std::string& path, int depth) {
    if (depth > kMaxFlagFileDepth)
      Throw(kValueError, "flag files nest past the limit of ", kMaxFlagFileDepth);
    if (++files_read_ > kMostFlagFiles)
      Throw(kValueError, "more than ", kMostFlagFiles, " flag files are read");
    const Bytes content = InContext([&] { return ReadFile(path); }, [] { return "--flagfile"; });
    int number = 0;
    for (const std::string_view line : SplitLines(content)) {
      ++number;
      InContext([&] { AddLine(Trim(line), depth); },
                [&] { return StrCat(Quote(path), " line ", number); });
    }
  }

  void AddLine(std::string_view line, int depth) {
    if (line.empty() || line.starts_with('#') || line.starts_with("//")) return;
    if (line.find('\0') != std::string_view::npos) Throw(kValueError, "the file is not UTF-8 text");
    if (!line.starts_with("--"))
      Throw(kValueError, "expected --name=value but found ", Quote(line));
    const size_t name_end = std::min(line.size(), line.find_first_of("= \t"));
    const std::string_view rest = Trim(line.substr(name_end));
    AddFlag(NameOf(line.substr(0, name_end)),
            rest.empty() ? std::nullopt : std::optional(Trim(rest.substr(rest[0] == '=' ? 1 : 0))),
            depth);
  }

  std::span<const std::string> switches_;
  int files_read_ = 0;
};

}  // namespace

std::vector<std::string> NormalizeFlags(std::span<const std::string> arguments,
                                        std::span<const std::string> switches) {
  Normalizer normalizer(switches);
  normalizer.AddArguments(arguments);
  return std::move(normalizer.result);
}

}  // namespace ferrule
