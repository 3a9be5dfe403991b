#ifndef FERRULE_NPU_SEGMENT_TABLE_H_
#define FERRULE_NPU_SEGMENT_TABLE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "ferrule/npu/npu_metadata.h"

namespace ferrule {

// The device memory for one run of an NPU model. Every table of a model shares its weight segment.
class FERRULE_API SegmentTable {
 public:
  // The weight segment: `weights`, and zeros after them.
  static NDArray LoadWeights(const NpuMetadata& metadata, const Bytes& weights, Device device);

  // Allocates the other segments, zeroed, on the same device. If one fails, all are released.
  SegmentTable(NpuMetadata metadata, const NDArray& weight_segment);

  size_t size() const { return segments_.size(); }
  // One device address for each slot.
  std::span<const uint64_t> addresses() const { return addresses_; }

  // Each checks its index.
  const NDArray& segment(size_t index) const { return At(segments_, index); }
  const NDArray& weights() const { return segment(metadata_->weight_segment()); }
  // Views of the segments, with the tensors' types and shapes.
  const NDArray& input(size_t index) const { return At(inputs_, index); }
  const NDArray& output(size_t index) const { return At(outputs_, index); }

 private:
  static const NDArray& At(const std::vector<NDArray>& arrays, size_t index) {
    CheckIndex(index, arrays.size());
    return arrays[index];
  }

  NpuMetadata metadata_;
  std::vector<NDArray> segments_;
  std::vector<uint64_t> addresses_;
  std::vector<NDArray> inputs_;
  std::vector<NDArray> outputs_;
};

}  // namespace ferrule

#endif  // FERRULE_NPU_SEGMENT_TABLE_H_
