#include "model/file_source.h"

#include <dirent.h>

#include <filesystem>

#include "core/permanent.h"
#include "module/file.h"

namespace ferrule {
namespace {

namespace fs = std::filesystem;

class DiskSource final : public FileSource {
 public:
  bool on_disk() const override { return true; }
  bool IsFile(const std::string& path) const override {
    return TypeOf(path) == fs::file_type::regular;
  }
  bool IsFolder(const std::string& path) const override {
    return TypeOf(path) == fs::file_type::directory;
  }

  std::vector<std::string> List(const std::string& folder) const override {
    // Not std::filesystem, whose iterator ends the process if an allocation fails.
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(
        opendir(folder.empty() ? "." : folder.c_str()), &closedir);
    if (!listing) ThrowSystemError("cannot list the folder " + Quote(folder));
    std::vector<std::string> names;
    while (const dirent* entry = readdir(listing.get())) names.emplace_back(entry->d_name);
    return names;
  }

  Bytes Read(const std::string& path) const override { return File::OpenRegular(path).Content(); }

  std::string Resolve(const std::string& path) const override {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  }

 private:
  static fs::file_type TypeOf(const std::string& path) {
    std::error_code ignored;
    return fs::status(path, ignored).type();
  }
};

class MemorySource final : public FileSource {
 public:
  explicit MemorySource(const std::map<std::string, Bytes>& files) {
    for (const auto& [name, content] : files) {
      if (!files_.emplace(Normal(name), content).second)
        Throw(kValueError, "the file ", Quote(name), " is given twice");
    }
  }

  bool on_disk() const override { return false; }
  bool IsFile(const std::string& path) const override { return files_.contains(Normal(path)); }
  bool IsFolder(const std::string& path) const override {
    const std::string prefix = AsPrefix(path);
    const auto first = files_.lower_bound(prefix);
    return first != files_.end() && first->first.starts_with(prefix);
  }

  std::vector<std::string> List(const std::string& folder) const override {
    const std::string prefix = AsPrefix(folder);
    std::vector<std::string> names;
    for (auto it = files_.lower_bound(prefix); it != files_.end() && it->first.starts_with(prefix);
         ++it) {
      if (it->first.find('/', prefix.size()) == std::string::npos)
        names.push_back(it->first.substr(prefix.size()));
    }
    return names;
  }

  Bytes Read(const std::string& path) const override {
    if (!IsFile(path)) Throw(kOSError, "no file is given as ", Quote(path));
    return files_.at(Normal(path));
  }

  std::string Resolve(const std::string& path) const override { return Normal(path); }

 private:
  static std::string Normal(const std::string& path) {
    return ("/" / fs::path(path)).lexically_normal();
  }
  static std::string AsPrefix(const std::string& folder) { return Normal(folder + "/"); }

  std::map<std::string, Bytes> files_;
};

}  // namespace

const FileSource& FileSource::Disk() {
  static const FileSource& disk = MakePermanent<DiskSource>();
  return disk;
}

std::unique_ptr<FileSource> FileSource::InMemory(const std::map<std::string, Bytes>& files) {
  return std::make_unique<MemorySource>(files);
}

}  // namespace ferrule
