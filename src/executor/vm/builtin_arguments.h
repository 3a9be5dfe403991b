// Checked access to what bytecode hands to a built-in.
#ifndef FERRULE_EXECUTOR_VM_BUILTIN_ARGUMENTS_H_
#define FERRULE_EXECUTOR_VM_BUILTIN_ARGUMENTS_H_

#include <cstring>

#include "ferrule/core/function.h"
#include "ferrule/device/ndarray.h"

namespace ferrule::vm {

// A tensor that can be read as one run of bytes.
inline const DLTensor& Plain(const DLTensor* tensor) {
  if (!IsCompactOnCpu(*tensor)) Throw(kValueError, "a compact CPU tensor is needed");
  return *tensor;
}

inline size_t CountElements(const DLTensor& tensor) {
  return ByteSize(tensor) / DataType(tensor.dtype).bytes();
}

// Borrowed from `value`.
inline ShapeView ExtentsOf(const AnyView& value) {
  if (value.type_index() != TypeIndex::kShape) return ShapeOf(*value.As<DLTensor*>());
  const ShapeNode* shape = TypeTraits<Shape>::GetNode(value);
  return {shape->data, shape->size};
}

// One element of a plain tensor of integers or bools.
inline int64_t IntegerAt(const DLTensor& tensor, size_t index) {
  const DataType dtype = tensor.dtype;
  const bool is_signed = dtype.code == DataType::kInt;
  if ((!is_signed && dtype.code != DataType::kUInt && dtype.code != DataType::kBool) ||
      dtype.bytes() > 8)
    Throw(kTypeError, "expected integers but got ", DescribeTensor(tensor));
  CheckIndex(index, CountElements(tensor));
  int64_t value = 0;
  std::memcpy(&value, DataOf(tensor) + index * dtype.bytes(), dtype.bytes());
  const size_t unused = 64 - 8 * dtype.bytes();
  return is_signed ? value << unused >> unused : value;
}

// An entry of the tensor that holds a call's symbolic sizes.
inline int64_t& HeapSlot(const AnyView& heap, int64_t index) {
  const DLTensor& tensor = *heap.As<DLTensor*>();
  if (tensor.ndim != 1 || DataType(tensor.dtype) != DataType::Int(64) || index < 0 ||
      index >= tensor.shape[0])
    Throw(kValueError, "the bytecode is corrupt: it uses size ", index, " of ",
          DescribeTensor(tensor));
  return reinterpret_cast<int64_t*>(DataOf(tensor))[index];
}

inline PackedArgs After(PackedArgs args, size_t skipped) {
  return {&args[skipped - 1] + 1, args.size() - skipped};
}

}  // namespace ferrule::vm

#endif  // FERRULE_EXECUTOR_VM_BUILTIN_ARGUMENTS_H_
