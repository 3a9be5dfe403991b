// DLPack 1's managed tensor, which older DLPack headers lack.
#ifndef FERRULE_DEVICE_VERSIONED_DLPACK_H_
#define FERRULE_DEVICE_VERSIONED_DLPACK_H_

#include <cstdint>

#include "ferrule/device/ndarray.h"

namespace ferrule {

struct VersionedTensor {
  static constexpr uint64_t kReadOnly = 1;
  static constexpr uint64_t kIsCopy = 2;

  uint32_t major_version;
  uint32_t minor_version;
  void* context;
  void (*deleter)(VersionedTensor*);
  uint64_t flags;
  DLTensor tensor;
};

// Takes over `managed` without a copy. If this throws, the caller still owns it.
NDArray FromVersioned(VersionedTensor* managed);

// Shares the memory until the result's deleter is called.
VersionedTensor* ToVersioned(NDArray array);

}  // namespace ferrule

#endif  // FERRULE_DEVICE_VERSIONED_DLPACK_H_
