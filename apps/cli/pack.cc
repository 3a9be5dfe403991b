#include "common.h"
#include "core/strings.h"
#include "ferrule/model/package.h"

namespace ferrule::cli {

ExitStatus PackCommand(const Settings& settings) {
  const std::vector<Module> loaded = LoadModules(settings.modules);
  // Any other name could be one of the model's own files.
  if (!HasSuffix(settings.output_path, ".frl") && !settings.output_path.starts_with("/dev/"))
    Throw(kValueError, "the package's name must end in .frl, unlike ", Quote(settings.output_path));
  SavePackage(OpenForPackaging(settings.path, settings.model), settings.output_path,
              settings.package);
  return kSuccess;
}

}  // namespace ferrule::cli
