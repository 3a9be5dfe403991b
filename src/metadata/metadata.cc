#include "ferrule/metadata/metadata.h"

#include "ferrule/module/tensor_record.h"
#include "metadata/checked_array.h"

namespace ferrule {
namespace {

void CheckTensors(const TVMTensorInfo* data, int64_t count, std::string_view what) {
  for (const TVMTensorInfo& tensor : CheckedArray(data, count, what)) {
    if (tensor.name == nullptr) Throw(kValueError, "one of the metadata's ", what, " has no name");
    InContext(
        [&] { ByteSize(CheckedArray(tensor.shape, tensor.num_shape, "extents"), tensor.dtype); },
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
  CheckTensors(raw->inputs, raw->num_inputs, "inputs");
  CheckTensors(raw->outputs, raw->num_outputs, "outputs");
  CheckTensors(raw->workspace_pools, raw->num_workspace_pools, "workspace pools");
  for (const TVMConstantInfo& constant :
       CheckedArray(raw->constant_pools, raw->num_constant_pools, "constants")) {
    if (constant.name_hint == nullptr || constant.data_bytes == nullptr || constant.data_len < 0 ||
        static_cast<uint64_t>(constant.byte_offset) > kMaxTensorBytes) {
      Throw(kValueError, "the metadata's constant ", &constant - raw->constant_pools,
            " has a null pointer, or an offset or length out of range");
    }
  }
}

TensorRecord ConstantInfoNode::record() const {
  BinaryReader reader(Bytes::View(
      {static_cast<const char*>(raw_->data_bytes), static_cast<size_t>(raw_->data_len)}, owner()));
  return InContext([&] { return TensorRecord::Read(reader); },
                   [&] { return "reading the constant " + Quote(raw_->name_hint); });
}

NDArray ConstantInfoNode::data() const { return NDArray::FromExternal(record().tensor(), owner()); }

}  // namespace ferrule
