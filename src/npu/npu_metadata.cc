#include "ferrule/npu/npu_metadata.h"

#include <cmath>

#include "device/quantization.h"
#include "metadata/checked_array.h"

namespace ferrule {
namespace {

void CheckSegment(const FerruleNpuMetadata& model, int64_t segment) {
  if (segment < 0 || segment >= model.num_segments) {
    Throw(kValueError, "segment ", segment, " is out of range: there are ", model.num_segments);
  }
}

void CheckTensor(const FerruleNpuMetadata& model, const FerruleNpuTensor& tensor) {
  CheckSegment(model, tensor.segment);
  if (tensor.segment == model.weight_segment)
    Throw(kValueError, "it lies in the weight segment, which is shared");
  const auto bytes = static_cast<int64_t>(
      ByteSize(CheckedArray(tensor.dimensions, tensor.rank, "dimensions"), tensor.dtype));
  const int64_t room = model.segment_sizes[tensor.segment];
  if (tensor.offset < 0 || tensor.offset > room - bytes) {
    Throw(kValueError, bytes, " bytes at offset ", tensor.offset, " do not fit segment ",
          tensor.segment, " of ", room, " bytes");
  }
  Quantization{tensor.scale, tensor.zero_point}.Check(tensor.dtype);
}

struct Storage final : Object {
  NpuDescription description;
  std::vector<FerruleNpuTensor> tensors;
  FerruleNpuMetadata raw{};
};

}  // namespace

NpuMetadataNode::NpuMetadataNode(const FerruleNpuMetadata* raw, ObjectRef owner)
    : MetadataBaseNode(std::move(owner)), raw_(raw) {
  if (raw == nullptr) Throw(kValueError, "the NPU metadata is a null pointer");
  if (raw->version != FERRULE_NPU_METADATA_VERSION) {
    Throw(kNotImplementedError, "NPU metadata version ", raw->version,
          " is unsupported; only version 3 is");
  }
  uint64_t total = 0;
  for (const uint64_t size : CheckedArray(raw->segment_sizes, raw->num_segments, "segments")) {
    total += size;
    if (size > kMaxTensorBytes || total > kMaxTensorBytes)
      Throw(kValueError, "a segment's size is negative, or they are past the limit of ",
            kMaxTensorBytes, " bytes");
  }
  InContext([&] { CheckSegment(*raw, raw->weight_segment); }, [] { return "the weights"; });
  for (const auto tensors : {CheckedArray(raw->inputs, raw->num_inputs, "inputs"),
                             CheckedArray(raw->outputs, raw->num_outputs, "outputs")}) {
    for (const FerruleNpuTensor& tensor : tensors) {
      if (tensor.name == nullptr || tensor.layout == nullptr)
        Throw(kValueError, "an NPU tensor's name or layout is a null pointer");
      InContext([&] { CheckTensor(*raw, tensor); },
                [&] { return "NPU tensor " + Quote(tensor.name); });
    }
  }
}

NpuMetadata NpuDescription::ToMetadata() const {
  const auto storage = make_object<Storage>();
  const NpuDescription& kept = storage->description = *this;
  for (const auto* tensors : {&kept.inputs, &kept.outputs}) {
    for (const Tensor& t : *tensors) {
      storage->tensors.push_back({t.name.c_str(), t.segment, t.offset, t.shape.data(),
                                  std::ssize(t.shape), t.layout.c_str(), t.dtype, t.scale,
                                  t.zero_point});
    }
  }
  storage->raw = {FERRULE_NPU_METADATA_VERSION,
                  kept.segment_sizes.data(),
                  std::ssize(segment_sizes),
                  weight_segment,
                  storage->tensors.data(),
                  std::ssize(inputs),
                  storage->tensors.data() + inputs.size(),
                  std::ssize(outputs)};
  return make_object<NpuMetadataNode>(&storage->raw, storage);
}

}  // namespace ferrule
