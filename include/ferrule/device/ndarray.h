#ifndef FERRULE_DEVICE_NDARRAY_H_
#define FERRULE_DEVICE_NDARRAY_H_

#include <cstddef>

#include "ferrule/core/data_type.h"
#include "ferrule/core/shape.h"
#include "ferrule/device/tensor_layout.h"

namespace ferrule {

// The DLTensor follows the header directly, as both TVM generations expect.
struct NDArrayNode : Object {
  FERRULE_FIXED_OBJECT(NDArrayNode, kNDArray);

  DLTensor tensor;

  // The node around a DLTensor that is known to lie in one.
  static NDArrayNode* Around(const DLTensor* tensor) {
    return reinterpret_cast<NDArrayNode*>(reinterpret_cast<uintptr_t>(tensor) - sizeof(Object));
  }
};

// A shared tensor. Its strides are always filled in.
class FERRULE_API NDArray : public Ref<NDArrayNode> {
 public:
  using Ref::Ref;
  NDArray() = default;

  // Uninitialised, compact, and aligned to kAlignment.
  static NDArray Empty(ShapeView shape, DLDataType dtype, Device device = kCpu);
  static NDArray Zeros(ShapeView shape, DLDataType dtype);
  // A compact CPU copy.
  static NDArray CopyOf(const DLTensor& tensor);

  // Refers to `tensor`'s memory without a copy. `owner` is kept alive; if there is none, the
  // memory must outlive the result.
  static NDArray FromExternal(const DLTensor& tensor, ObjectRef owner = nullptr);
  // Takes over `managed` without a copy. If this throws, the caller still owns it.
  static NDArray FromDLPack(DLManagedTensor* managed);
  // Shares the memory until the result's deleter is called.
  DLManagedTensor* ToDLPack() const;

  // Another shape and type over the same memory, from `byte_offset` on.
  NDArray CreateView(ShapeView shape, DLDataType dtype, size_t byte_offset = 0) const;

  const DLTensor& tensor() const {
    if (!defined()) Throw(kValueError, "the NDArray is null");
    return get()->tensor;
  }
  operator const DLTensor&() const { return tensor(); }
  const DLTensor* operator->() const { return &tensor(); }

  ShapeView shape() const { return ShapeOf(tensor()); }
  DataType dtype() const { return tensor().dtype; }
  size_t byte_size() const { return ByteSize(tensor()); }
  template <typename T = void>
  T* data() const {
    return reinterpret_cast<T*>(DataOf(tensor()));
  }

  void CopyFrom(const DLTensor& other) const { CopyTensor(other, *this); }
  void CopyTo(const DLTensor& other) const { CopyTensor(*this, other); }
  void CopyFromBytes(const void* bytes, size_t size) const;
  void CopyToBytes(void* bytes, size_t size) const;
};

// `bytes` seen as a compact tensor like `like`; an error unless `size` is exactly right for that.
FERRULE_API DLTensor BytesAsTensor(const void* bytes, size_t size, const DLTensor& like);

template <>
struct TypeTraits<NDArray> : ObjectTraits<NDArray> {
  static bool Check(const AnyView& value) { return value.type_index() == TypeIndex::kNDArray; }
  static AnyView Make(const NDArray& array) {
    return AnyView::FromPayload<const Object*>(array ? TypeIndex::kNDArray : TypeIndex::kNone,
                                               array.get());
  }
};

// A DLTensor* parameter takes an NDArray or a borrowed tensor.
template <typename T>
  requires std::is_same_v<std::remove_const_t<T>, DLTensor>
struct TypeTraits<T*> {
  static constexpr int32_t kUsualIndex = TypeIndex::kNDArray;

  static std::string Name() { return "DLTensor*"; }
  static bool Check(const AnyView& value) {
    return value.type_index() == TypeIndex::kNDArray ||
           value.type_index() == TypeIndex::kTensorPointer;
  }
  static T* Get(const AnyView& value) {
    return value.is_object() ? &TypeTraits<NDArray>::GetNode(value)->tensor : value.payload<T*>();
  }
  static AnyView Make(T* tensor) {
    return tensor != nullptr ? AnyView::FromPayload(TypeIndex::kTensorPointer, tensor) : AnyView();
  }
};

}  // namespace ferrule

#endif  // FERRULE_DEVICE_NDARRAY_H_
