#include "module/file.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "module/mapped_memory.h"

namespace ferrule {
namespace {

// A stream cannot say how long it is, and some never end.
constexpr size_t kLongestStream = size_t{1} << 30;

}  // namespace

void ThrowSystemError(std::string_view doing) {
  Throw(kOSError, doing, ": ", std::generic_category().message(errno));
}

File File::OpenForReading(const std::string& path) {
  File file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.descriptor_ < 0) ThrowSystemError("cannot open " + Quote(path));
  if (S_ISDIR(file.Status().st_mode)) Throw(kOSError, Quote(path), " is a folder, not a file");
  return file;
}

File File::OpenRegular(const std::string& path) {
  // Checked first, because opening a pipe waits for a writer.
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
    Throw(kOSError, Quote(path), " is not a regular file");
  }
  return OpenForReading(path);
}

File File::InMemory(const char* label) {
  File file(memfd_create(label, MFD_CLOEXEC));
  if (file.descriptor_ < 0) ThrowSystemError("cannot make a file in memory");
  return file;
}

bool File::IsAt(const std::string& path) const {
  const struct stat ours = Status();
  struct stat theirs{};
  return stat(path.c_str(), &theirs) == 0 && ours.st_dev == theirs.st_dev &&
         ours.st_ino == theirs.st_ino;
}

std::string File::ProcPath() const {
  // By number, since to a debugger that follows the path "self" is the debugger.
  std::array<char, 32> process{};
  if (readlink("/proc/self", process.data(), process.size() - 1) < 0) {
    ThrowSystemError("loading a library from memory needs /proc");
  }
  return StrCat("/proc/", process.data(), "/fd/", descriptor_);
}

struct stat File::Status() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) ThrowSystemError("cannot examine the file");
  return status;
}

Bytes File::Content(Access access) const {
  const struct stat status = Status();
  if (S_ISREG(status.st_mode) && status.st_size > 0)
    return MapFile(descriptor_, status.st_size, access);
  std::string content;
  std::array<char, 1 << 16> chunk;
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor_, chunk.data(), chunk.size()))) {
    if (count < 0) ThrowSystemError("cannot read the file");
    if (content.size() + count > kLongestStream) {
      Throw(kValueError, "a pipe or device may supply at most ", kLongestStream,
            " bytes; use a file");
    }
    content.append(chunk.data(), count);
  }
  return Bytes(content);
}

void File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (count < 0) ThrowSystemError("cannot write");
    bytes.remove_prefix(count);
  }
}

}  // namespace ferrule
