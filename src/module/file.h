#ifndef FERRULE_MODULE_FILE_H_
#define FERRULE_MODULE_FILE_H_

#include <sys/stat.h>
#include <unistd.h>

#include <string>
#include <string_view>
#include <utility>

#include "ferrule/core/string.h"
#include "module/mapped_memory.h"

namespace ferrule {

// Throws an OSError: "`doing`: " and the text for errno.
[[noreturn]] void ThrowSystemError(std::string_view doing);

// An open file descriptor.
class File {
 public:
  static File OpenForReading(const std::string& path);
  // Refuses pipes and devices too.
  static File OpenRegular(const std::string& path);

  // An empty file that has no name on disk.
  static File InMemory(const char* label);

  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  int descriptor() const { return descriptor_; }
  struct stat Status() const;
  // Does `path` lead to this very file?
  bool IsAt(const std::string& path) const;
  // A path under /proc that leads to this file while it is open.
  std::string ProcPath() const;

  // The whole content. A regular file is mapped; a pipe is read to its end.
  Bytes Content(Access access = Access::kReadOnly) const;
  void Write(std::string_view bytes) const;

 private:
  int descriptor_;
};

inline Bytes ReadFile(const std::string& path) { return File::OpenForReading(path).Content(); }

}  // namespace ferrule

#endif  // FERRULE_MODULE_FILE_H_
