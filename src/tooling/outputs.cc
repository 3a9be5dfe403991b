#include "ferrule/tooling/outputs.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/strings.h"
#include "ferrule/tooling/npy.h"
#include "module/atomic_file.h"

namespace ferrule {
namespace {

NDArray Storable(const Any& result) {
  const NDArray tensor = AsTensor(result);
  if (!tensor)
    Throw(kTypeError, "a result of type ", result.Describe(), " cannot be written to a file");
  return IsCompactOnCpu(tensor) ? tensor : NDArray::CopyOf(tensor);
}

}  // namespace

OutputPlan::OutputPlan(std::span<const std::string> texts, Slots slots, std::string flag)
    : slots_(std::move(slots)), flag_(std::move(flag)) {
  std::set<std::string> paths;
  for (size_t position = 0; position < texts.size(); ++position) {
    const auto add = [&] {
      const Target& target = targets_.emplace_back(ParseTarget(Unquote(texts[position]), position));
      if (target.path.empty()) return;
      if (!paths.insert(AtomicFile::Resolve(target.path)).second && target.mode == '@' &&
          target.path != "/dev/null") {
        Throw(kValueError, "this would overwrite an earlier result; write +FILE to append");
      }
      is_archive_ = HasSuffix(target.path, ".npz");
      if (is_archive_ && (texts.size() > 1 || by_name_ || target.mode != '@')) {
        Throw(kValueError, "a .npz archive takes all the results, so give it alone, as @FILE");
      }
    };
    InContext(add, [&] { return StrCat(flag_, "[", position, "] ", Quote(texts[position])); });
  }
  if (slots_.known) CheckCount(slots_.items.size());
}

OutputPlan::Target OutputPlan::ParseTarget(std::string_view text, size_t position) {
  const size_t equals = text.find('=');
  const bool may_be_named = equals != std::string_view::npos && text[0] != '@' && text[0] != '+';
  const std::optional<size_t> slot =
      may_be_named ? slots_.Find(text.substr(0, equals)) : std::nullopt;
  if (slot) text.remove_prefix(equals + 1);
  if (position > 0 && by_name_ != slot.has_value())
    Throw(kValueError, "name all of the results or none of them");
  by_name_ = slot.has_value();

  const bool to_file = text.size() > 1 && (text[0] == '@' || text[0] == '+');
  if (!to_file && !text.empty() && text != "-") {
    Throw(kValueError, "expected @FILE, +FILE, - or nothing, after an output's name and = if any");
  }
  return {position, slot.value_or(position), text.empty() ? '\0' : text[0],
          std::string(to_file ? text.substr(1) : "")};
}

void OutputPlan::CheckCount(size_t results) const {
  if (targets_.empty() || targets_.size() == results || by_name_ || is_archive_) return;
  Throw(kValueError, flag_, " is given ", CountOf(targets_.size(), "time"), ", but there ",
        results == 1 ? "is " : "are ",
        slots_.known ? slots_.Describe() : CountOf(results, "result"),
        "; give one for each, empty to drop it");
}

std::string OutputPlan::Context(const Target& target) const {
  return StrCat(flag_, "[", target.position, "]");
}

void OutputPlan::WriteArchive(std::span<const Any> results) const {
  std::vector<NamedArray> arrays;
  std::set<std::string> names;
  for (size_t i = 0; i < results.size(); ++i) {
    const bool named = slots_.known && names.insert(slots_.items[i].tensor->name().str()).second;
    arrays.push_back(
        {named ? slots_.items[i].tensor->name().str() : StrCat("arr_", i), Storable(results[i])});
  }
  AtomicFile file(targets_[0].path);
  file.Write(WriteNpz(arrays));
  file.Commit();
}

std::string OutputPlan::Deliver(std::span<const Any> results, size_t max_elements) const {
  CheckCount(results.size());
  if (is_archive_) {
    InContext([&] { WriteArchive(results); }, [&] { return Context(targets_[0]); });
    return "";
  }
  std::string printed;
  std::map<std::string, AtomicFile> files;
  for (const Target& target : targets_) {
    const Any& result = results[target.result];
    if (target.mode == '-') printed += FormatValue(result, max_elements) + "\n";
    if (target.path.empty()) continue;
    const auto write = [&] {
      const NDArray tensor = Storable(result);
      AtomicFile& file =
          files.try_emplace(AtomicFile::Resolve(target.path), target.path, target.mode == '+')
              .first->second;
      if (HasSuffix(target.path, ".npy")) file.Write(NpyHeader(tensor.dtype(), tensor.shape()));
      file.Write({tensor.data<char>(), tensor.byte_size()});
    };
    InContext(write, [&] { return Context(target); });
  }
  for (auto& [path, file] : files) file.Commit();
  return printed;
}

}  // namespace ferrule
