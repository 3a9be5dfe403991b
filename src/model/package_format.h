// The layout of a `.frl` file, which docs/packages.md specifies.
#ifndef FERRULE_MODEL_PACKAGE_FORMAT_H_
#define FERRULE_MODEL_PACKAGE_FORMAT_H_

#include <array>
#include <cstdint>
#include <string_view>

#include "core/align.h"
#include "model/loading.h"
#include "module/block_table.h"

namespace ferrule {

inline constexpr std::string_view kPackageMagic =
    "\x89"
    "FRL\r\n\x1a\n";
inline constexpr uint64_t kPackageVersion = 1;

// It follows the magic. Then come the index, the blocks and the checksum.
struct PackageHeader {
  uint64_t version;
  uint64_t file_size;
  uint64_t index_size;

  uint64_t blocks_start() const {
    return AlignUp(kPackageMagic.size() + sizeof(PackageHeader) + index_size,
                   BlockTable::kPageAlignment);
  }
};

// Verifies the package and builds its module tree.
Module ReadPackage(const Bytes& content, Loading& loading);

}  // namespace ferrule

#endif  // FERRULE_MODEL_PACKAGE_FORMAT_H_
