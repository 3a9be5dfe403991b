#include "common.h"
#include "core/strings.h"
#include "ferrule/model/package.h"
#include "model/file_source.h"
#include "model/package_format.h"

namespace ferrule::cli {

ExitStatus PackCommand(const Settings& settings) {
  const std::vector<Module> loaded = LoadModules(settings.modules);
  const std::string& target = settings.output_path;
  // Under any other name, it could be one of the model's own files.
  if (!HasSuffix(target, ".frl") && FileSource::Disk().IsFile(target)) {
    const Bytes content = FileSource::Disk().Read(target);
    if (!content.empty() && !content.view().starts_with(kPackageMagic))
      Throw(kValueError, Quote(target),
            " exists and is not a package; choose a name that ends in .frl");
  }
  SavePackage(OpenForPackaging(settings.path, settings.model), target, settings.package);
  return kSuccess;
}

}  // namespace ferrule::cli
