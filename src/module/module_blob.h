#ifndef FERRULE_MODULE_MODULE_BLOB_H_
#define FERRULE_MODULE_MODULE_BLOB_H_

#include <cstdint>
#include <vector>

#include "ferrule/module/module.h"

namespace ferrule {

inline constexpr uint64_t kMaxModules = 65536;

// Module i imports children[rows[i] .. rows[i + 1]), all of which come after it.
struct ImportTree {
  std::vector<uint64_t> rows;
  std::vector<uint64_t> children;

  void Check(size_t module_count) const;

  // Checks the tree, makes its imports and returns its root.
  Module Link(const std::vector<Module>& modules) const;
};

// These build the module tree that TVM embeds in a library, and return its root. `library` stands
// for the library's own code.
Module ReadClassicBlob(const Bytes& blob, const Module& library);
Module ReadCurrentBlob(const Bytes& blob, const Module& library);

}  // namespace ferrule

#endif  // FERRULE_MODULE_MODULE_BLOB_H_
