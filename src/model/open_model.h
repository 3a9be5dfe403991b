#ifndef FERRULE_MODEL_OPEN_MODEL_H_
#define FERRULE_MODEL_OPEN_MODEL_H_

#include <string>

#include "core/builtins.h"
#include "executor/program.h"
#include "ferrule/model/model.h"
#include "model/file_source.h"
#include "model/loading.h"

namespace ferrule {

struct OpenedModel {
  std::string container;  // How the files are arranged, for people.
  Module root;
};

// Recognises the file or folder at `path` and builds its module tree. The root of a plain kernel
// library is that library.
OpenedModel OpenModel(const std::string& path, const ModelOptions& options, Loading& loading,
                      const FileSource& source = FileSource::Disk());

// The same for one file's content.
OpenedModel OpenModel(const Bytes& content, const ModelOptions& options, Loading& loading);

// The program of a model's tree, or null if the tree is not a model.
ObjectPtr<Program> FindProgram(const Module& root);

// Or an error that says why it is not.
ObjectPtr<Program> RequireProgram(const Module& root);

// What lets Module::LoadFromFile read packages.
void ListPackageLoader(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_MODEL_OPEN_MODEL_H_
