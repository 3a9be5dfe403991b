#include "module/atomic_file.h"

#include <fcntl.h>

#include <atomic>
#include <cerrno>
#include <filesystem>

namespace ferrule {

std::string AtomicFile::Resolve(const std::string& path) {
  namespace fs = std::filesystem;
  constexpr int kMostLinks = 40;
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  // By hand, because a link may lead to a file that does not exist yet.
  for (int links = 0; links < kMostLinks && fs::is_symlink(target, error); ++links) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  const fs::path resolved = fs::weakly_canonical(target, error);
  return error ? path : resolved.string();
}

AtomicFile::AtomicFile(const std::string& path, bool append) : path_(path), target_(Resolve(path)) {
  try {
    Begin(append);
  } catch (...) {
    if (!temporary_.empty()) unlink(temporary_.c_str());
    throw;
  }
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::TakeTemporaryName(const std::function<bool(const char*)>& create) {
  static std::atomic<unsigned> serial = 0;
  while (temporary_.empty()) {
    const std::string name = StrCat(Folder(), ".ferrule-", getpid(), "-", serial++);
    if (create(name.c_str())) {
      temporary_ = name;
    } else if (errno != EEXIST) {
      ThrowSystemError("cannot write " + Quote(path_));
    }
  }
}

void AtomicFile::Begin(bool append) {
  const auto fail = [&] { ThrowSystemError("cannot write " + Quote(path_)); };
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (exists &&
      (!S_ISREG(old.st_mode) || path_.starts_with("/dev/std") || path_.starts_with("/dev/fd/"))) {
    file_ = File(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (file_.descriptor() < 0) fail();
    return;
  }
  // A rename would get past the protection of a read-only file.
  if (exists && access(path_.c_str(), W_OK) != 0) fail();

  // A file with no name leaves nothing behind if the process is killed. Naming it needs /proc.
  const mode_t mode = exists ? 0600 : 0666;
  if (access("/proc/self/fd", X_OK) == 0)
    file_ = File(open(Folder().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode));
  is_nameless_ = file_.descriptor() >= 0;
  if (!is_nameless_) {
    TakeTemporaryName([&](const char* name) {
      file_ = File(open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
      return file_.descriptor() >= 0;
    });
  }
  if (!exists) return;
  // Only a privileged user can keep another's ownership, which is no reason to fail.
  [[maybe_unused]] const int kept = fchown(file_.descriptor(), old.st_uid, old.st_gid);
  if (fchmod(file_.descriptor(), old.st_mode & 0777) != 0) fail();
  if (append) Write(ReadFile(path_));
}

void AtomicFile::Write(std::string_view bytes) {
  InContext([&] { file_.Write(bytes); }, [&] { return Quote(path_); });
}

void AtomicFile::Sync() {
  if ((is_nameless_ || !temporary_.empty()) && fdatasync(file_.descriptor()) != 0)
    ThrowSystemError("cannot write " + Quote(path_));
}

void AtomicFile::Commit() {
  if (std::exchange(is_nameless_, false)) {
    TakeTemporaryName([source = file_.ProcPath()](const char* name) {
      return linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (temporary_.empty()) return;
  if (rename(temporary_.c_str(), target_.c_str()) != 0)
    ThrowSystemError("cannot replace " + Quote(path_));
  temporary_.clear();
}

}  // namespace ferrule
