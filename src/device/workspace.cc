#include "device/workspace.h"

#include <algorithm>

#include "ferrule/device/tensor_layout.h"

namespace ferrule {

Workspace::~Workspace() {
  for (const Block& block : blocks_) {
    if (block.data != nullptr) block.api->Free(block.device, block.data);
  }
}

void* Workspace::Take(Device device, size_t bytes) {
  Block* best = nullptr;
  Block* outgrown = nullptr;
  for (size_t i = taken_; i < blocks_.size(); ++i) {
    Block& block = blocks_[i];
    if (block.device.device_type != device.device_type ||
        block.device.device_id != device.device_id)
      continue;
    if (block.data != nullptr && block.bytes >= bytes) {
      if (best == nullptr || block.bytes < best->bytes) best = &block;
    } else if (outgrown == nullptr || block.bytes > outgrown->bytes) {
      outgrown = &block;
    }
  }
  if (best == nullptr) {
    if (bytes > kMaxTensorBytes)
      Throw(kMemoryError, "cannot allocate a workspace of ", bytes, " bytes");
    // Replacing a block keeps their number down to the most that were ever in use at once.
    DeviceAPI& api = DeviceAPI::Get(device);
    best =
        outgrown != nullptr ? outgrown : &blocks_.emplace_back(Block{nullptr, 0, device, nullptr});
    const size_t rounded = (bytes / 4096 + 1) * 4096;
    void* old = std::exchange(best->data, api.Allocate(device, rounded));
    if (old != nullptr) best->api->Free(device, old);
    best->api = &api;
    best->bytes = rounded;
  }
  std::swap(*best, blocks_[taken_]);
  return blocks_[taken_++].data;
}

void Workspace::Give(void* data) {
  for (size_t i = taken_; i-- > 0;) {
    if (blocks_[i].data != data) continue;
    std::rotate(&blocks_[i], &blocks_[i] + 1, blocks_.data() + taken_--);
    return;
  }
  Throw(kValueError, "freed a workspace that this thread does not hold");
}

}  // namespace ferrule
