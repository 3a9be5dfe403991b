#ifndef FERRULE_DEVICE_WORKSPACE_H_
#define FERRULE_DEVICE_WORKSPACE_H_

#include <cstddef>
#include <vector>

#include "ferrule/device/device_api.h"

namespace ferrule {

// One thread's scratch memory for kernels. Blocks are kept for reuse, so a warm run allocates
// nothing.
class Workspace {
 public:
  Workspace() = default;
  Workspace(const Workspace&) = delete;
  ~Workspace();

  void* Take(Device device, size_t bytes);
  void Give(void* data);

  // A failing kernel keeps what it took; its caller notes the count first and then rewinds.
  size_t taken() const { return taken_; }
  void Rewind(size_t taken) { taken_ = taken < taken_ ? taken : taken_; }

 private:
  struct Block {
    void* data;
    size_t bytes;
    Device device;
    DeviceAPI* api;
  };

  std::vector<Block> blocks_;  // Those in use come first, in the order they were taken.
  size_t taken_ = 0;
};

}  // namespace ferrule

#endif  // FERRULE_DEVICE_WORKSPACE_H_
