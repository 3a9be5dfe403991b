#ifndef FERRULE_MODEL_FILE_SOURCE_H_
#define FERRULE_MODEL_FILE_SOURCE_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ferrule/core/string.h"

namespace ferrule {

// Where a model's files are: on disk, or in memory.
class FileSource {
 public:
  static const FileSource& Disk();

  // `files` by their paths in one folder, whose own path is ".".
  static std::unique_ptr<FileSource> InMemory(const std::map<std::string, Bytes>& files);

  virtual ~FileSource() = default;

  virtual bool on_disk() const = 0;
  virtual bool IsFile(const std::string& path) const = 0;
  virtual bool IsFolder(const std::string& path) const = 0;

  // The names of what the folder holds, in any order.
  virtual std::vector<std::string> List(const std::string& folder) const = 0;
  virtual Bytes Read(const std::string& path) const = 0;

  // The one spelling of `path`, with any links followed; empty if that cannot be told.
  virtual std::string Resolve(const std::string& path) const = 0;
};

}  // namespace ferrule

#endif  // FERRULE_MODEL_FILE_SOURCE_H_
