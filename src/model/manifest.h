#ifndef FERRULE_MODEL_MANIFEST_H_
#define FERRULE_MODEL_MANIFEST_H_

#include <functional>
#include <string>

#include "ferrule/module/module.h"
#include "model/file_source.h"

namespace ferrule {

// Is this a folder with ONE's `metadata/MANIFEST`?
bool HasManifest(const FileSource& source, const std::string& folder);

// The pipeline that the manifest describes. `open` gives the module tree of one of its models.
Module LoadManifest(const FileSource& source, const std::string& folder,
                    const std::function<Module(const std::string& path)>& open);

}  // namespace ferrule

#endif  // FERRULE_MODEL_MANIFEST_H_
