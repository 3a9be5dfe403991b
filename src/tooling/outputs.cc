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
  return tensor->device.device_type == kDLCPU && IsCompact(tensor) ? tensor
                                                                   : NDArray::CopyOf(tensor);
}

}  // namespace

OutputPlan::OutputPlan(std::span<const std::string> texts, Slots slots, std::string flag)
    : slots_(std::move(slots)), flag_(std::move(flag)) {
  std::set<std::string> paths;
  size_t named = 0;
  for (size_t position = 0; position < texts.size(); ++position) {
    const auto fail = [&](std::string_view why) {
      Throw(kValueError, flag_, "[", position, "] ", Quote(texts[position]), ": ", why);
    };
    std::string_view text = Unquote(texts[position]);
    const size_t equals = text.find('=');
    const std::optional<size_t> slot =
        equals != std::string_view::npos ? slots_.Find(text.substr(0, equals)) : std::nullopt;
    if (slot) text.remove_prefix(equals + 1);
    named += slot ? 1 : 0;
    if (named != 0 && named != position + 1) fail("name all of the results or none of them");

    const bool to_file = text.size() > 1 && (text[0] == '@' || text[0] == '+');
    if (!to_file && !text.empty() && text != "-")
      fail("expected @FILE, +FILE, - or nothing, after an output's name and = if any");
    const Target& target = targets_.emplace_back(
        Target{position, slot.value_or(position), text.empty() ? '\0' : text[0],
               std::string(to_file ? text.substr(1) : "")});
    if (!to_file) continue;
    if (!paths.insert(AtomicFile::Resolve(target.path)).second && target.mode == '@' &&
        !target.path.starts_with("/dev/")) {
      fail("this would overwrite an earlier result; write +FILE to append");
    }
    is_archive_ = HasSuffix(target.path, ".npz");
    if (is_archive_ && (texts.size() > 1 || slot || target.mode != '@'))
      fail("a .npz archive takes all the results, so give it alone, as @FILE");
  }
  by_name_ = named != 0;
  if (slots_.known) CheckCount(slots_.items.size());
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
