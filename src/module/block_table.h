#ifndef FERRULE_MODULE_BLOCK_TABLE_H_
#define FERRULE_MODULE_BLOCK_TABLE_H_

#include <cstdint>
#include <map>
#include <vector>

#include "ferrule/core/string.h"

namespace ferrule {

// The bulk data of a package that is being written: where each block will lie. Nothing is copied.
class BlockTable {
 public:
  static constexpr int64_t kPageAlignment = 4096;

  struct Block {
    uint64_t offset;
    Bytes content;
  };

  // The block's offset. One that lies within an earlier block's memory shares its bytes.
  uint64_t Place(const Bytes& content);

  const std::vector<Block>& blocks() const { return blocks_; }
  uint64_t size() const { return size_; }

 private:
  std::vector<Block> blocks_;
  std::map<uintptr_t, size_t, std::greater<>> by_address_;
  uint64_t size_ = 0;
};

}  // namespace ferrule

#endif  // FERRULE_MODULE_BLOCK_TABLE_H_
