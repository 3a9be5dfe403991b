#include "ferrule/npu/segment_table.h"

#include <cstring>

#include "ferrule/module/tensor_record.h"
#include "module/mapped_memory.h"

namespace ferrule {
namespace {

NDArray AllocateSegment(int64_t size, Device device, const Bytes& content) {
  NDArray host = NDArray::Empty({size}, DataType::UInt(8));
  CopyAndEvict(content, host.data());
  std::memset(host.data<char>() + content.size(), 0, size - content.size());
  if (device.device_type == kDLCPU) return host;
  NDArray segment = NDArray::Empty({size}, DataType::UInt(8), device);
  segment.CopyFrom(host);
  return segment;
}

}  // namespace

NDArray SegmentTable::LoadWeights(const NpuMetadata& metadata, const Bytes& weights,
                                  Device device) {
  const int64_t size = metadata->segment_sizes()[metadata->weight_segment()];
  if (std::ssize(weights) > size)
    Throw(kValueError, weights.size(), " bytes of weights do not fit their segment of ", size,
          " bytes");
  if (device.device_type == kDLCPU && std::ssize(weights) == size)
    return TensorRecord{DataType::UInt(8), {size}, weights}.ToArray();
  return AllocateSegment(size, device, weights);
}

SegmentTable::SegmentTable(NpuMetadata metadata, const NDArray& weight_segment)
    : metadata_(std::move(metadata)) {
  for (const int64_t size : metadata_->segment_sizes()) {
    const bool is_weights = std::ssize(segments_) == metadata_->weight_segment();
    if (is_weights && weight_segment.shape() != ShapeView{size})
      Throw(kValueError, "the weight segment must have ", size, " bytes");
    segments_.push_back(InContext(
        [&] {
          return is_weights ? weight_segment : AllocateSegment(size, weight_segment->device, {});
        },
        [&] { return StrCat("allocating segment ", segments_.size()); }));
    addresses_.push_back(reinterpret_cast<uintptr_t>(segments_.back().data()));
  }
  const auto view = [&](const NpuTensorInfo& tensor) {
    return segment(tensor->segment())
        .CreateView(tensor->shape(), tensor->dtype(), tensor->offset());
  };
  for (const NpuTensorInfo& tensor : metadata_->inputs()) inputs_.push_back(view(tensor));
  for (const NpuTensorInfo& tensor : metadata_->outputs()) outputs_.push_back(view(tensor));
}

}  // namespace ferrule
