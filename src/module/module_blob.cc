#include "module/module_blob.h"

#include <algorithm>
#include <optional>

#include "ferrule/module/binary_io.h"

namespace ferrule {
namespace {

constexpr uint64_t kMaxModules = 65536;
constexpr size_t kMaxImportDepth = 1024;  // Destruction recurses this deep.

// Module i imports children[rows[i] .. rows[i + 1]).
struct ImportTree {
  std::vector<uint64_t> rows;
  std::vector<uint64_t> children;
};

void Link(const std::vector<Module>& modules, const ImportTree& tree) {
  if (modules.empty() || tree.rows.size() != modules.size() + 1 || tree.rows.front() != 0 ||
      tree.rows.back() != tree.children.size() ||
      !std::is_sorted(tree.rows.begin(), tree.rows.end())) {
    Throw(kValueError, "the import tree's rows do not fit its ", CountOf(modules.size(), "module"));
  }
  std::vector<size_t> depth(modules.size(), 1);
  for (size_t parent = 0; parent < modules.size(); ++parent) {
    if (depth[parent] > kMaxImportDepth)
      Throw(kValueError, "imports nest past the limit of ", kMaxImportDepth);
    for (uint64_t at = tree.rows[parent]; at < tree.rows[parent + 1]; ++at) {
      const uint64_t child = tree.children[at];
      if (child <= parent || child >= modules.size()) {
        Throw(kValueError, "the import tree is corrupt: module ", parent, " imports module ", child,
              " of ", modules.size());
      }
      depth[child] = std::max(depth[child], depth[parent] + 1);
      modules[parent].Import(modules[child]);
    }
  }
}

}  // namespace

Module ReadModuleBlob(const Bytes& blob, const Module& library) {
  BinaryReader reader(BinaryReader(blob).ReadSizedBytes());
  const auto count = reader.Read<uint64_t>();
  if (count > kMaxModules)
    Throw(kValueError, "the library declares ", count, " modules; the limit is ", kMaxModules);
  std::vector<Module> modules;
  std::optional<ImportTree> tree;
  bool has_library = false;
  for (uint64_t entry = 0; entry < count; ++entry) {
    const std::string key = reader.ReadString();
    if (key == "_import_tree") {
      tree = {reader.ReadVector<uint64_t>(), reader.ReadVector<uint64_t>()};
    } else if (key == "_lib") {
      if (std::exchange(has_library, true))
        Throw(kValueError, "the module tree lists the library twice");
      modules.push_back(library);
    } else {
      modules.push_back(Module::LoadFromBinary(key, reader.stream()));
    }
  }
  if (tree) {
    Link(modules, *tree);
    return modules.front();
  }
  // The oldest form has no tree: the library imports every entry.
  for (const Module& module : modules) library.Import(module);
  return library;
}

}  // namespace ferrule
