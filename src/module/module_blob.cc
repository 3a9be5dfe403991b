#include "module/module_blob.h"

#include <algorithm>
#include <optional>

#include "ferrule/core/registry.h"
#include "ferrule/module/binary_io.h"
#include "module/stored_modules.h"

namespace ferrule {
namespace {

constexpr size_t kMaxImportDepth = 1024;  // Destruction recurses this deep.
constexpr std::string_view kLibraryKey = "_lib";

void CheckCount(uint64_t count) {
  if (count > kMaxModules)
    Throw(kValueError, "the tree has ", count, " modules; the limit is ", kMaxModules);
}

Module TakeOnce(Module& library) {
  if (!library) Throw(kValueError, "the module tree lists the library twice");
  return std::move(library);
}

Module ReadCurrentModule(const std::string& key, const Bytes& body) {
  if (const PackedFunc loader = Registry::Find("ffi.Module.load_from_bytes." + key))
    return loader(body);
  if (Module device_code = KeepDeviceCode(key, body)) return device_code;
  return Module::LoadFromBinary(key, BinaryReader(body, Dialect::kCurrentTvm).stream());
}

}  // namespace

void ImportTree::Check(size_t module_count) const {
  CheckCount(module_count);
  if (module_count == 0 || rows.size() != module_count + 1 || rows.front() != 0 ||
      rows.back() != children.size() || !std::is_sorted(rows.begin(), rows.end())) {
    Throw(kValueError, "the import tree's rows do not fit its ", CountOf(module_count, "module"));
  }
  std::vector<size_t> depth(module_count, 1);
  for (size_t parent = 0; parent < module_count; ++parent) {
    if (depth[parent] > kMaxImportDepth)
      Throw(kValueError, "imports nest past the limit of ", kMaxImportDepth);
    for (uint64_t at = rows[parent]; at < rows[parent + 1]; ++at) {
      const uint64_t child = children[at];
      if (child <= parent || child >= module_count) {
        Throw(kValueError, "the import tree is corrupt: module ", parent, " imports module ", child,
              " of ", module_count);
      }
      depth[child] = std::max(depth[child], depth[parent] + 1);
    }
  }
}

Module ImportTree::Link(const std::vector<Module>& modules) const {
  Check(modules.size());
  for (size_t parent = 0; parent < modules.size(); ++parent) {
    for (uint64_t at = rows[parent]; at < rows[parent + 1]; ++at)
      modules[parent].Import(modules[children[at]]);
  }
  return modules.front();
}

Module ReadClassicBlob(const Bytes& blob, const Module& library) {
  BinaryReader reader(BinaryReader(blob).ReadSizedBytes());
  const auto count = reader.Read<uint64_t>();
  CheckCount(count);
  std::vector<Module> modules;
  std::optional<ImportTree> tree;
  Module unlisted = library;
  for (uint64_t entry = 0; entry < count; ++entry) {
    const std::string key = reader.ReadString();
    if (key == "_import_tree") {
      tree = {reader.ReadVector<uint64_t>(), reader.ReadVector<uint64_t>()};
    } else {
      modules.push_back(key == kLibraryKey ? TakeOnce(unlisted)
                                           : Module::LoadFromBinary(key, reader.stream()));
    }
  }
  if (tree) return tree->Link(modules);
  // The oldest form has no tree: the library imports every entry.
  for (const Module& module : modules) library.Import(module);
  return library;
}

Module ReadCurrentBlob(const Bytes& blob, const Module& library) {
  BinaryReader reader(BinaryReader(blob).ReadSizedBytes());
  const ImportTree tree = {reader.ReadVector<uint64_t>(), reader.ReadVector<uint64_t>()};
  tree.Check(std::max<size_t>(tree.rows.size(), 1) - 1);
  std::vector<Module> modules;
  Module unlisted = library;
  while (modules.size() + 1 < tree.rows.size()) {
    const std::string key = reader.ReadString();
    modules.push_back(key == kLibraryKey ? TakeOnce(unlisted)
                                         : ReadCurrentModule(key, reader.ReadSizedBytes()));
  }
  return tree.Link(modules);
}

}  // namespace ferrule
