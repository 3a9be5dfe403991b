// The built-ins that make storage, tensors, shapes, tuples and closures. Some are given the
// machine, and ignore it: the thread knows its own.
#include <algorithm>

#include "executor/vm/block_pool.h"
#include "executor/vm/builtin_arguments.h"
#include "executor/vm/vm_builtins.h"
#include "ferrule/device/device_api.h"
#include "host/ffi_function.h"

namespace ferrule::vm {
namespace {

ObjectRef OwnerOf(const AnyView& tensor) {
  return tensor.is_object() ? GetRef(tensor.payload<const Object*>()) : ObjectRef();
}

// The arguments are the machine, a shape, a device's position, a dtype and a scope.
void AllocateStorage(PackedArgs args, Any* result) {
  *result = PooledTensor(ExtentsOf(args[1]), args[3].As<DataType>());
}

// The arguments are the storage, an offset, a shape and a dtype.
void AllocateTensor(PackedArgs args, Any* result) {
  const DLTensor& storage = Plain(args[0]);
  const size_t offset = args[1];
  const ShapeView shape = ExtentsOf(args[2]);
  const DataType dtype = args[3];
  const size_t room = ByteSize(storage);
  if (offset > room || ByteSize(shape, dtype) > room - offset)
    Throw(kValueError, DescribeTensor(dtype, shape), " at byte ", offset,
          " does not fit its storage of ", room, " bytes");
  *result = PooledView(OwnerOf(args[0]), DataOf(storage) + offset, shape, dtype);
}

NDArray Reshape(AnyView tensor, const Shape& shape) {
  const DLTensor& source = *tensor.As<DLTensor*>();
  if (!IsCompactOnCpu(source)) return Reshape(Any(PooledCopy(source)), shape);
  if (ByteSize(shape, source.dtype) > ByteSize(source))
    Throw(kValueError, "cannot reshape ", DescribeTensor(source), " to ", ToString(shape));
  return PooledView(OwnerOf(tensor), DataOf(source), shape, source.dtype);
}

// The arguments are the tensor, a shape, a dtype and an offset from the tensor's start.
void View(PackedArgs args, Any* result) {
  const std::array<AnyView, 4> reordered = {args[0], args[3], args[1], args[2]};
  AllocateTensor({reordered.data(), reordered.size()}, result);
}

NDArray AllocateHeap(AnyView /*machine*/, int64_t size) {
  NDArray heap = PooledTensor({size}, DataType::Int(64));
  std::fill_n(heap.data<int64_t>(), size, 0);
  return heap;
}

int64_t MakeSize(AnyView heap, bool is_stored, int64_t operand) {
  return is_stored ? HeapSlot(heap, operand) : operand;
}

// The arguments are the heap, the rank, and what MakeSize takes for each axis.
void MakeShape(PackedArgs args, Any* result) {
  const uint8_t rank = args[1];
  int64_t* extents = nullptr;
  Shape shape = PooledShape(rank, &extents);
  for (size_t axis = 0; axis < rank; ++axis)
    extents[axis] = MakeSize(args[0], args[2 + 2 * axis], args[3 + 2 * axis]);
  *result = std::move(shape);
}

Shape TensorToShape(const DLTensor* tensor) {
  int64_t* extents = nullptr;
  Shape shape = PooledShape(CountElements(Plain(tensor)), &extents);
  for (size_t axis = 0; axis < shape.size(); ++axis) extents[axis] = IntegerAt(*tensor, axis);
  return shape;
}

void MakeTuple(PackedArgs args, Any* result) {
  Array<Any> tuple(PooledArray(args.size()));
  for (const AnyView& item : args) tuple.push_back(item);
  *result = std::move(tuple);
}

bool ReadCondition(AnyView value) {
  return (value.Is<int64_t>() ? value.As<int64_t>() : IntegerAt(Plain(value), 0)) != 0;
}

// Calls `function` with `first` and then `make(item)` for each of `rest`.
template <typename Range, typename Make>
Any CallJoined(const PackedFunc& function, PackedArgs first, const Range& rest, Make make) {
  const Scratch<AnyView> all(first.size() + rest.size());
  std::ranges::transform(rest, std::ranges::copy(first, all.items.begin()).out, make);
  return function.CallPacked({all.items.data(), all.items.size()});
}

// The captured values follow the call's own arguments.
void MakeClosure(PackedArgs args, Any* result) {
  Any captured;
  MakeTuple(After(args, 1), &captured);
  const auto call = [function = args[0].As<PackedFunc>(), captured](PackedArgs given,
                                                                    Any* returned) {
    *returned = CallJoined(function, given, TypeTraits<Array<Any>>::GetNode(captured)->items(),
                           std::identity());
  };
  *result = PackedFunc(
      MakePooled<detail::CallableNode<detail::PackedSignature, std::decay_t<decltype(call)>>>(
          0, call));
}

// The last argument is a shape, which is spread into integers.
void CallWithSizes(PackedArgs args, Any* result) {
  const PackedArgs rest = After(args, 1);
  const Shape sizes = rest[rest.size() - 1];
  *result = CallJoined(args[0], {rest.begin(), rest.size() - 1}, sizes, &TypeTraits<int64_t>::Make);
}

}  // namespace

void ListValueBuiltins(const AddBuiltin& add) {
  add("vm.builtin.alloc_shape_heap", &AllocateHeap);
  add("vm.builtin.alloc_storage", &AllocateStorage);
  add("vm.builtin.alloc_tensor", &AllocateTensor);
  add("vm.builtin.call_tir_dyn", &CallWithSizes);
  add("vm.builtin.copy", [](const Any& value) { return value; });
  add("vm.builtin.ensure_zero_offset",
      [](const NDArray& x) { return SuitsFfi(x) ? x : PooledCopy(x); });
  add("vm.builtin.invoke_closure", [](PackedArgs args, Any* result) {
    *result = args[1].As<PackedFunc>().CallPacked(After(args, 2));
  });
  add("vm.builtin.make_closure", &MakeClosure);
  add("vm.builtin.make_prim_value", &MakeSize);
  add("vm.builtin.make_shape", &MakeShape);
  add("vm.builtin.make_tuple", &MakeTuple);
  add("vm.builtin.null_value", [] {});
  add("vm.builtin.read_if_cond", &ReadCondition);
  add("vm.builtin.reshape", &Reshape);
  add("vm.builtin.shape_of", [](const DLTensor* x) { return PooledShape(ShapeOf(*x)); });
  add("vm.builtin.tensor_to_shape", &TensorToShape);
  add("vm.builtin.to_device", [](PackedArgs args, Any* result) {
    const DLTensor& x = *args[0].As<DLTensor*>();
    const NDArray copy = NDArray::Empty(ShapeOf(x), x.dtype, MakeDevice(args[1], args[2]));
    copy.CopyFrom(x);
    *result = copy;
  });
  add("vm.builtin.tuple_getitem",
      [](const Array<Any>& tuple, size_t index) { return tuple[index]; });
  // It only frees an item early, and the tuple may be the caller's.
  add("vm.builtin.tuple_reset_item", [](AnyView /*tuple*/, size_t /*index*/) {});
  add("runtime.TVMTensorCreateView", &View);
}

}  // namespace ferrule::vm
