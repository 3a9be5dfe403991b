#ifndef FERRULE_DEVICE_STAGED_TENSOR_H_
#define FERRULE_DEVICE_STAGED_TENSOR_H_

#include <cstring>

#include "ferrule/device/ndarray.h"

namespace ferrule {

// An aligned, compact copy that stands in for a caller's tensor during one call.
class StagedTensor {
 public:
  explicit StagedTensor(const DLTensor& original)
      : original_(&original), copy_(NDArray::CopyOf(original)), before_(NDArray::CopyOf(copy_)) {}

  const NDArray& copy() const { return copy_; }
  bool changed() const { return std::memcmp(copy_.data(), before_.data(), copy_.byte_size()) != 0; }

  // A callee does not say which arguments it writes, and the others may be read-only memory.
  void WriteBackIfChanged() const {
    if (changed()) copy_.CopyTo(*original_);
  }

 private:
  const DLTensor* original_;
  NDArray copy_;
  NDArray before_;
};

}  // namespace ferrule

#endif  // FERRULE_DEVICE_STAGED_TENSOR_H_
