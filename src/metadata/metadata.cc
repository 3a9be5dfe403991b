#include "ferrule/metadata/metadata.h"

#include <algorithm>

#include "ferrule/module/tensor_record.h"
#include "host/library.h"
#include "metadata/checked_array.h"

namespace ferrule {
namespace {

void CheckShape(const TVMTensorInfo& tensor, bool may_vary) {
  const ShapeView shape = CheckedArray(tensor.shape, tensor.num_shape, "extents");
  std::vector<int64_t> least(shape.begin(), shape.end());
  if (may_vary) std::ranges::replace(least, -1, 1);
  ByteSize(least, may_vary && tensor.dtype.bits == 0 ? DataType::UInt(8) : DataType(tensor.dtype));
}

void CheckTensors(const TVMTensorInfo* data, int64_t count, std::string_view what, bool may_vary) {
  for (const TVMTensorInfo& tensor : CheckedArray(data, count, what)) {
    if (tensor.name == nullptr) Throw(kValueError, "one of the metadata's ", what, " has no name");
    InContext([&] { CheckShape(tensor, may_vary); },
              [&] { return "in the metadata of " + Quote(tensor.name); });
  }
}

}  // namespace

MetadataNode::MetadataNode(const TVMMetadata* raw, ObjectRef owner)
    : MetadataBaseNode(std::move(owner)), raw_(raw) {
  if (raw == nullptr) Throw(kValueError, "the metadata is a null pointer");
  if (raw->version == FERRULE_METADATA_VERSION) {
    extended_ = reinterpret_cast<const FerruleMetadata*>(raw);
  } else if (raw->version != TVM_METADATA_VERSION) {
    Throw(kNotImplementedError, "unknown metadata version ", raw->version,
          "; versions 1 and 2 are supported");
  }
  if (raw->mod_name == nullptr) Throw(kValueError, "the metadata has no module name");
  CheckTensors(raw->inputs, raw->num_inputs, "inputs", extended_ != nullptr);
  CheckTensors(raw->outputs, raw->num_outputs, "outputs", extended_ != nullptr);
  CheckTensors(raw->workspace_pools, raw->num_workspace_pools, "workspace pools", false);
  for (const TVMConstantInfo& constant :
       CheckedArray(raw->constant_pools, raw->num_constant_pools, "constants")) {
    if (constant.name_hint == nullptr || constant.data_bytes == nullptr || constant.data_len < 0 ||
        static_cast<uint64_t>(constant.byte_offset) > kMaxTensorBytes) {
      Throw(kValueError, "the metadata's constant ", &constant - raw->constant_pools,
            " has a null pointer, or an offset or length out of range");
    }
  }
}

bool TensorInfoNode::is_fixed() const {
  return has_rank() && has_dtype() && std::ranges::count(shape(), -1) == 0;
}

bool TensorInfoNode::Allows(ShapeView extents) const {
  const auto fits = [](int64_t known, int64_t given) {
    return known == given || (known == -1 && given >= 0);
  };
  return !has_rank() || std::ranges::equal(shape(), extents, fits);
}

std::string TensorInfoNode::ShapeText() const {
  if (!has_rank()) return "[unknown]";
  size_t axis = 0;
  const auto describe = [&, names = dimension_names()](int64_t extent) {
    const std::string name = names.empty() ? "" : Escape(names[axis++]);
    return extent >= 0 ? StrCat(extent) : name.empty() ? "?" : name;
  };
  return StrCat("[", Join(shape(), describe), "]");
}

TensorRecord ConstantInfoNode::record() const {
  BinaryReader reader(Bytes::View(
      {static_cast<const char*>(raw_->data_bytes), static_cast<size_t>(raw_->data_len)}, owner()));
  const auto read = [&] {
    TensorRecord record = TensorRecord::Read(reader);
    if (const Bytes pool = PackagedConstants(owner())) {
      if (byte_offset() + record.data.size() > pool.size())
        Throw(kValueError, "it lies outside its pool");
      record.data = pool.Slice(byte_offset(), record.data.size());
    }
    return record;
  };
  return InContext(read, [&] { return "reading the constant " + Quote(raw_->name_hint); });
}

NDArray ConstantInfoNode::data() const { return NDArray::FromExternal(record().tensor(), owner()); }

}  // namespace ferrule
