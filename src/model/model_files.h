#ifndef FERRULE_MODEL_MODEL_FILES_H_
#define FERRULE_MODEL_MODEL_FILES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "model/file_source.h"

namespace ferrule {

// The parts of a model that is kept as several files in one folder.
enum class FileRole : uint8_t {
  kOther,
  kLibrary,
  kGraph,
  kParams,
  kNeoMeta,
  kRelayVm,
  kObject,
  kArchive,
  kHeader,
  kWeights,
  kNpuModel,
  kPackage
};

class ModelFiles {
 public:
  // `path` is the folder, or one of the files in it.
  ModelFiles(const FileSource& source, const std::string& path);

  static FileRole RoleOf(const std::string& path);

  // The file that plays `role`, or nothing. Beside a named file it is the one with the same stem,
  // or else the only one, unless the named file has rivals that it could belong to instead.
  std::string Find(FileRole role) const;

 private:
  std::vector<std::string> WithRole(FileRole role) const;

  const FileSource& source_;
  std::string folder_;
  std::string named_;  // Empty if the folder itself was named.
};

}  // namespace ferrule

#endif  // FERRULE_MODEL_MODEL_FILES_H_
