#include "ferrule/device/ndarray.h"

#include <algorithm>
#include <cstring>

#include "device/compact_layout.h"
#include "device/registered_devices.h"

namespace ferrule {
namespace {

static_assert(sizeof(NDArrayNode) == sizeof(Object) + sizeof(DLTensor));

// Up to this size, CPU data shares one allocation with its node.
constexpr size_t kLargestInlineData = 64 << 10;

struct InlineNode final : NDArrayNode {
  InlineNode() {}  // NOLINT(modernize-use-equals-default): a default would zero the tensor.
};

struct AllocatedNode final : NDArrayNode {
  ~AllocatedNode() {
    if (api != nullptr) api->Free(tensor.device, tensor.data);
  }
  DeviceAPI* api = nullptr;
};

struct ViewNode final : NDArrayNode {
  ObjectRef owner;
};

struct ImportedNode final : NDArrayNode {
  ~ImportedNode() {
    if (managed != nullptr && managed->deleter != nullptr) managed->deleter(managed);
  }
  DLManagedTensor* managed = nullptr;
};

// A compact tensor with no data. Its shape, its strides and `extra` bytes follow the node.
template <typename Node>
ObjectPtr<Node> MakeNode(ShapeView shape, DLDataType dtype, Device device, size_t extra = 0) {
  auto node = detail::ObjectAccess::Make<Node>(2 * shape.size_bytes() + extra);
  node->tensor = LayOutCompactly(shape, dtype, device, reinterpret_cast<int64_t*>(node.get() + 1));
  return node;
}

template <typename Node>
ObjectPtr<Node> Describe(const DLTensor& source) {
  if (ByteSize(source) != 0 && source.data == nullptr)
    Throw(kValueError, "the tensor's data is null");
  auto node = MakeNode<Node>(ShapeOf(source), source.dtype, source.device);
  if (!IsCompact(source)) std::copy_n(source.strides, source.ndim, node->tensor.strides);
  // Kernels want no offset; on other devices the data may be a handle that cannot take one.
  const bool on_cpu = source.device.device_type == kDLCPU;
  node->tensor.data = on_cpu ? DataOf(source) : source.data;
  node->tensor.byte_offset = on_cpu ? 0 : source.byte_offset;
  return node;
}

}  // namespace

NDArray NDArray::Empty(ShapeView shape, DLDataType dtype, Device device) {
  const size_t bytes = ByteSize(shape, dtype);
  if (device.device_type == kDLCPU && bytes <= kLargestInlineData && !HostSuppliesCpuMemory()) {
    auto node = MakeNode<InlineNode>(shape, dtype, device, bytes + kAlignment);
    char* end = reinterpret_cast<char*>(node->tensor.strides + shape.size());
    node->tensor.data = end + (-reinterpret_cast<uintptr_t>(end) % kAlignment);
    return node;
  }
  auto node = MakeNode<AllocatedNode>(shape, dtype, device);
  DeviceAPI& api = DeviceAPI::Get(device);
  node->tensor.data = api.Allocate(device, bytes);
  node->api = &api;
  return node;
}

NDArray NDArray::Zeros(ShapeView shape, DLDataType dtype) {
  NDArray array = Empty(shape, dtype);
  std::memset(array.data(), 0, array.byte_size());
  return array;
}

NDArray NDArray::CopyOf(const DLTensor& tensor) {
  NDArray copy = Empty(ShapeOf(tensor), tensor.dtype);
  copy.CopyFrom(tensor);
  return copy;
}

NDArray NDArray::FromExternal(const DLTensor& tensor, ObjectRef owner) {
  auto node = Describe<ViewNode>(tensor);
  node->owner = std::move(owner);
  return node;
}

NDArray NDArray::FromDLPack(DLManagedTensor* managed) {
  if (managed == nullptr) Throw(kValueError, "the DLManagedTensor is null");
  auto node = Describe<ImportedNode>(managed->dl_tensor);
  node->managed = managed;
  return node;
}

DLManagedTensor* NDArray::ToDLPack() const {
  auto* managed = new DLManagedTensor{tensor(), mutable_node(), [](DLManagedTensor* self) {
                                        static_cast<NDArrayNode*>(self->manager_ctx)->DecRef();
                                        delete self;
                                      }};
  managed->dl_tensor.dtype = dtype();
  get()->IncRef();
  return managed;
}

NDArray NDArray::CreateView(ShapeView shape, DLDataType dtype, size_t byte_offset) const {
  if (!IsCompact(*this)) Throw(kValueError, "cannot make a view of a strided tensor");
  if (byte_offset > byte_size() || ByteSize(shape, dtype) > byte_size() - byte_offset) {
    Throw(kValueError, "a view of ", DescribeTensor(dtype, shape), " at byte ", byte_offset,
          " does not fit in ", DescribeTensor(*this));
  }
  DLTensor view = CompactTensor(tensor().data, shape, dtype);
  view.device = tensor().device;
  view.byte_offset = tensor().byte_offset + byte_offset;
  return FromExternal(view, *this);
}

void NDArray::CopyFromBytes(const void* bytes, size_t size) const {
  CopyFrom(BytesAsTensor(bytes, size, *this));
}

void NDArray::CopyToBytes(void* bytes, size_t size) const {
  CopyTo(BytesAsTensor(bytes, size, *this));
}

DLTensor BytesAsTensor(const void* bytes, size_t size, const DLTensor& like) {
  if (size != ByteSize(like)) {
    Throw(kValueError, DescribeTensor(like), " holds ", ByteSize(like), " bytes, not ", size);
  }
  return CompactTensor(bytes, ShapeOf(like), like.dtype);
}

}  // namespace ferrule
