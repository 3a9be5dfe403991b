#ifndef FERRULE_MODULE_SPARSE_FILE_H_
#define FERRULE_MODULE_SPARSE_FILE_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "ferrule/module/binary_io.h"
#include "module/file.h"

namespace ferrule {

// A file's content with parts left out, which read as zeros and take no space.
struct SparseFile {
  struct Piece {
    uint64_t offset;
    Bytes content;
  };

  // `holes` point into `content`.
  static SparseFile Of(const Bytes& content, std::vector<std::string_view> holes = {});

  static SparseFile Read(BinaryReader& reader);
  void Write(BinaryWriter& writer) const;

  // A file that has no name on disk.
  File ToMemory() const;

  uint64_t size = 0;
  std::vector<Piece> pieces;  // In order.
};

}  // namespace ferrule

#endif  // FERRULE_MODULE_SPARSE_FILE_H_
