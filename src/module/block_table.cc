#include "module/block_table.h"

#include "core/align.h"
#include "ferrule/device/device_api.h"

namespace ferrule {

uint64_t BlockTable::Place(const Bytes& content) {
  if (content.empty()) return 0;
  const auto address = reinterpret_cast<uintptr_t>(content.data());
  if (const auto below = by_address_.lower_bound(address); below != by_address_.end()) {
    const Block& outer = blocks_[below->second];
    const uint64_t inset = address - below->first;
    if (inset + content.size() <= outer.content.size()) return outer.offset + inset;
  }
  // Large blocks start on a page, which suits any alignment that a bundle may ask for.
  const bool large = content.size() >= 16 * kPageAlignment;
  const uint64_t offset = AlignUp(size_, large ? kPageAlignment : kAlignment);
  by_address_[address] = blocks_.size();
  blocks_.push_back({offset, content});
  size_ = offset + content.size();
  return offset;
}

}  // namespace ferrule
