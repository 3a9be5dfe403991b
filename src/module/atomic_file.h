#ifndef FERRULE_MODULE_ATOMIC_FILE_H_
#define FERRULE_MODULE_ATOMIC_FILE_H_

#include <functional>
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
  // Waits for the disk, so that not even a power cut can leave half a file.
  void Sync();
  void Commit();

 private:
  void Begin(bool append);
  std::string Folder() const { return target_.substr(0, target_.rfind('/') + 1); }
  void TakeTemporaryName(const std::function<bool(const char*)>& create);

  std::string path_;
  std::string target_;
  std::string temporary_;  // Empty if there is nothing to remove.
  bool is_nameless_ = false;
  File file_{-1};
};

}  // namespace ferrule

#endif  // FERRULE_MODULE_ATOMIC_FILE_H_
