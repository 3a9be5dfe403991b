// `.frl` packages: a whole module tree in one file. Model::Load and Module::LoadFromFile read them.
#ifndef FERRULE_MODEL_PACKAGE_H_
#define FERRULE_MODEL_PACKAGE_H_

#include <string>
#include <vector>

#include "ferrule/module/module.h"

namespace ferrule {

struct ModelOptions;

struct PackageOptions {
  // What the native code needs, such as "avx2"; loading refuses a machine without them.
  std::vector<std::string> cpu_features;
};

// Replaces the file all at once or not at all. The same tree always gives the same bytes.
FERRULE_API void SavePackage(const Module& root, const std::string& path,
                             const PackageOptions& options = {});
FERRULE_API Bytes SavePackageToMemory(const Module& root, const PackageOptions& options = {});

// The module tree of whatever Model::Load or Module::LoadFromFile takes, for saving. Code for
// another machine is read but not loaded.
FERRULE_API Module OpenForPackaging(const std::string& path, const ModelOptions& options);

// The module tree in the bytes of a package, a shared library or any other one-file model. Parts
// of `content` may be used where they lie.
FERRULE_API Module LoadModuleFromMemory(const Bytes& content);

}  // namespace ferrule

#endif  // FERRULE_MODEL_PACKAGE_H_
