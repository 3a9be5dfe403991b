#ifndef FERRULE_NPU_NPU_METADATA_H_
#define FERRULE_NPU_NPU_METADATA_H_

#include <string>
#include <vector>

#include "ferrule/metadata/metadata.h"
#include "ferrule/npu/c_npu_metadata.h"

namespace ferrule {

class FERRULE_API NpuTensorInfoNode final : public MetadataBaseNode {
 public:
  static constexpr const char* kCStructName = "FerruleNpuTensor";
  FERRULE_OBJECT(NpuTensorInfoNode, MetadataBaseNode, "metadata.NpuTensorInfo",
                 Field<&NpuTensorInfoNode::name>("name"),
                 Field<&NpuTensorInfoNode::segment>("segment"),
                 Field<&NpuTensorInfoNode::offset>("offset"),
                 Field<&NpuTensorInfoNode::extents>("shape"),
                 Field<&NpuTensorInfoNode::layout>("layout"),
                 Field<&NpuTensorInfoNode::dtype>("dtype"),
                 Field<&NpuTensorInfoNode::scale>("scale"),
                 Field<&NpuTensorInfoNode::zero_point>("zero_point"));

  NpuTensorInfoNode(const FerruleNpuTensor* raw, ObjectRef owner)
      : MetadataBaseNode(std::move(owner)), raw_(raw) {}

  const char* c_struct_name() const override { return kCStructName; }
  String name() const { return String::View(raw_->name, owner()); }
  int64_t segment() const { return raw_->segment; }
  int64_t offset() const { return raw_->offset; }
  ShapeView shape() const { return {raw_->dimensions, static_cast<size_t>(raw_->rank)}; }
  String layout() const { return String::View(raw_->layout, owner()); }
  DataType dtype() const { return raw_->dtype; }
  double scale() const { return raw_->scale; }
  int64_t zero_point() const { return raw_->zero_point; }

 private:
  ArrayAccessor<int64_t, int64_t> extents() const {
    return {raw_->dimensions, raw_->rank, owner()};
  }

  const FerruleNpuTensor* raw_;
};

using NpuTensorInfo = Ref<NpuTensorInfoNode, MetadataBase>;
using NpuTensorInfos = ArrayAccessor<FerruleNpuTensor, NpuTensorInfo>;

class FERRULE_API NpuMetadataNode final : public MetadataBaseNode {
 public:
  FERRULE_OBJECT(NpuMetadataNode, MetadataBaseNode, "metadata.NpuMetadata",
                 Field<&NpuMetadataNode::segment_sizes>("segment_sizes"),
                 Field<&NpuMetadataNode::weight_segment>("weight_segment"),
                 Field<&NpuMetadataNode::inputs>("inputs"),
                 Field<&NpuMetadataNode::outputs>("outputs"));

  // Checks what holds for every driver: indices, fit, overflow and zero points.
  NpuMetadataNode(const FerruleNpuMetadata* raw, ObjectRef owner);

  const char* c_struct_name() const override { return "FerruleNpuMetadata"; }
  const FerruleNpuMetadata* raw() const { return raw_; }
  ArrayAccessor<int64_t, int64_t> segment_sizes() const {
    return {raw_->segment_sizes, raw_->num_segments, owner()};
  }
  int64_t weight_segment() const { return raw_->weight_segment; }
  NpuTensorInfos inputs() const { return {raw_->inputs, raw_->num_inputs, owner()}; }
  NpuTensorInfos outputs() const { return {raw_->outputs, raw_->num_outputs, owner()}; }

 private:
  const FerruleNpuMetadata* raw_;
};

using NpuMetadata = Ref<NpuMetadataNode, MetadataBase>;

// The same content as values, for a loader to fill in.
struct FERRULE_API NpuDescription {
  struct Tensor {
    std::string name;
    DataType dtype;
    std::vector<int64_t> shape;
    int64_t segment = 0;
    int64_t offset = 0;
    double scale = 0;
    int64_t zero_point = 0;
    std::string layout;
  };

  // Checked, and independent of this description.
  NpuMetadata ToMetadata() const;

  std::vector<int64_t> segment_sizes;
  int64_t weight_segment = 0;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
};

}  // namespace ferrule

#endif  // FERRULE_NPU_NPU_METADATA_H_
