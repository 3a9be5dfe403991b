#ifndef FERRULE_MODULE_ATOMIC_FILE_H_
#define FERRULE_MODULE_ATOMIC_FILE_H_

#include <string>
#include <string_view>

#include "module/file.h"

namespace ferrule {

// A file's new content, which takes its place all at once on Commit, or not at all. A device or
// pipe cannot be replaced, so it is written directly.
class AtomicFile {
 public:
  // With `append`, the content starts as a copy of the file's.
  explicit AtomicFile(const std::string& path, bool append = false);
  AtomicFile(const AtomicFile&) = delete;
  ~AtomicFile();

  // Where `path` really leads: the same for every spelling of one file.
  static std::string Resolve(const std::string& path);

  void Write(std::string_view bytes);
  void Commit();

 private:
  void Begin(bool append);

  std::string path_;
  std::string target_;
  std::string temporary_;  // Empty if there is nothing to remove.
  File file_{-1};
};

}  // namespace ferrule

#endif  // FERRULE_MODULE_ATOMIC_FILE_H_
