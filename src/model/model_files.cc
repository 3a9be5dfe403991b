#include "model/model_files.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/strings.h"
#include "ferrule/core/error.h"

namespace ferrule {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::pair<std::string_view, FileRole>, 13> kSuffixes = {{
    {".frl", FileRole::kPackage},
    {".so", FileRole::kLibrary},
    {".json", FileRole::kGraph},
    {".params", FileRole::kParams},
    {".meta", FileRole::kNeoMeta},
    {".ro", FileRole::kRelayVm},
    {".o", FileRole::kObject},
    {".tar", FileRole::kArchive},
    {".h", FileRole::kHeader},
    {".weights.bin", FileRole::kWeights},
    {".weights", FileRole::kWeights},
    {".tflite", FileRole::kNpuModel},
    {".tvn", FileRole::kNpuModel},
}};

// What SageMaker Neo puts beside a model.
constexpr std::array<std::string_view, 5> kBystanders = {"libdlr.so", "dlr.h", "model-shapes.json",
                                                         "hyperparams.json", "version.json"};

// The name less its suffix, and less the "lib" that linkers put in front.
std::string StemOf(const std::string& path) {
  std::string name = fs::path(path).filename();
  for (const auto& [suffix, role] : kSuffixes) {
    if (!HasSuffix(name, suffix)) continue;
    name.resize(name.size() - suffix.size());
    break;
  }
  return name.substr(name.starts_with("lib") ? 3 : 0);
}

}  // namespace

ModelFiles::ModelFiles(const FileSource& source, const std::string& path) : source_(source) {
  if (!source.IsFolder(path)) named_ = path;
  folder_ = named_.empty() ? fs::path(path) : fs::path(path).parent_path();
}

FileRole ModelFiles::RoleOf(const std::string& path) {
  for (const auto& [suffix, role] : kSuffixes) {
    if (HasSuffix(path, suffix)) return role;
  }
  return FileRole::kOther;
}

std::vector<std::string> ModelFiles::WithRole(FileRole role) const {
  std::vector<std::string> paths;
  for (const std::string& name : source_.List(folder_)) {
    if (RoleOf(name) != role || name.starts_with('.') ||
        std::count(kBystanders.begin(), kBystanders.end(), name) != 0)
      continue;
    paths.push_back(fs::path(folder_) / name);
  }

  std::sort(paths.begin(), paths.end());
  return paths;
}

std::string ModelFiles::Find(FileRole role) const {
  // A named file with an unknown suffix can only be the library.
  const FileRole named_role =
      RoleOf(named_) == FileRole::kOther ? FileRole::kLibrary : RoleOf(named_);
  if (!named_.empty() && named_role == role) return named_;
  const std::vector<std::string> candidates = WithRole(role);
  if (!named_.empty()) {
    for (const std::string& candidate : candidates) {
      if (StemOf(candidate) == StemOf(named_)) return candidate;
    }
    const std::vector<std::string> rivals = WithRole(named_role);
    if (std::any_of(rivals.begin(), rivals.end(), [&](const std::string& rival) {
          return fs::path(rival).filename() != fs::path(named_).filename();
        }))
      return "";
  }
  if (candidates.size() > 1) {
    Throw(kValueError, "cannot tell which of ", Join(candidates, Quote), " belongs to the model; ",
          named_.empty() ? "name one of the model's files"
                         : "give the model's files the same name, apart from the suffix");
  }
  return candidates.empty() ? "" : candidates.front();
}

}  // namespace ferrule
