#ifndef FERRULE_MODEL_OPEN_MODEL_H_
#define FERRULE_MODEL_OPEN_MODEL_H_

#include <functional>
#include <string>

#include "ferrule/model/model.h"
#include "host/library.h"

namespace ferrule {

// Gives access to the library at a path: by loading it, or only by reading it.
using LibraryOpener = std::function<ObjectPtr<Library>(const std::string& path)>;

struct OpenedModel {
  std::string container;  // How the files are arranged, for people.
  Module root;
};

// Recognises the file or folder at `path` and builds its module tree. The root of a plain kernel
// library is that library.
OpenedModel OpenModel(const std::string& path, const ModelOptions& options,
                      const LibraryOpener& open_library);

// The program of a model's tree, or null if the tree is not a model.
ObjectPtr<Program> FindProgram(const Module& root);
// Or an error that says why it is not.
ObjectPtr<Program> RequireProgram(const Module& root);

}  // namespace ferrule

#endif  // FERRULE_MODEL_OPEN_MODEL_H_
