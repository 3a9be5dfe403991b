#include "metadata/metadata_builder.h"

#include <array>
#include <list>

namespace ferrule {

struct MetadataBuilder::Storage final : Object {
  FerruleMetadata raw{};
  std::array<std::vector<TVMTensorInfo>, 3> tensors;
  std::array<std::vector<FerruleTensorDetails>, 3> details;
  std::vector<TVMConstantInfo> constants;
  std::list<std::vector<const char*>> dimension_names;
  std::vector<ObjectRef> kept;  // What the structs point into.
};

MetadataBuilder::MetadataBuilder(std::string_view mod_name) : storage_(make_object<Storage>()) {
  storage_->raw.base.mod_name = Keep(mod_name);
}

MetadataBuilder::~MetadataBuilder() = default;

const char* MetadataBuilder::Keep(std::string_view text) {
  const String copy(text);
  storage_->kept.push_back(copy);
  return copy.c_str();
}

void MetadataBuilder::AddTensor(Role role, std::string_view name, DataType dtype, ShapeView shape,
                                double scale, int64_t zero_point, std::string_view layout) {
  const Shape extents(shape);
  storage_->kept.push_back(extents);
  storage_->tensors[role].push_back(
      {Keep(name), extents.data(), std::ssize(shape), ToClassic(dtype)});
  storage_->details[role].push_back(
      {scale, zero_point, layout.empty() ? nullptr : Keep(layout), nullptr, 0});
}

void MetadataBuilder::AddTensor(Role role, const Tensor& tensor) {
  AddTensor(role, tensor.name, tensor.dtype, tensor.shape, tensor.scale, tensor.zero_point,
            tensor.layout);
  FerruleTensorDetails& details = storage_->details[role].back();
  details.rank_is_unknown = tensor.has_rank ? 0 : 1;
  if (tensor.dimension_names.size() != tensor.shape.size()) return;
  std::vector<const char*>& names = storage_->dimension_names.emplace_back();
  for (const std::string& name : tensor.dimension_names) names.push_back(Keep(name));
  details.dimension_names = names.data();
}

void MetadataBuilder::AddConstant(std::string_view name, int64_t byte_offset, const Bytes& record) {
  storage_->kept.push_back(record);
  storage_->constants.push_back({Keep(name), byte_offset, std::ssize(record), record.data()});
}

Metadata MetadataBuilder::Finish(int64_t version) {
  const auto& [inputs, outputs, pools] = storage_->tensors;
  FerruleMetadata& raw = storage_->raw;
  raw = {{version, inputs.data(), std::ssize(inputs), outputs.data(), std::ssize(outputs),
          pools.data(), std::ssize(pools), storage_->constants.data(),
          std::ssize(storage_->constants), raw.base.mod_name},
         storage_->details[kInput].data(),
         storage_->details[kOutput].data()};
  return Metadata(&raw.base, std::move(storage_));
}

}  // namespace ferrule
