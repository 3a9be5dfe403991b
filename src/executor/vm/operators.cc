// The operators that TVM leaves to its runtime: sorting, and those whose result's size depends on
// the data.
#include <algorithm>
#include <numeric>

#include "executor/vm/block_pool.h"
#include "executor/vm/builtin_arguments.h"
#include "executor/vm/vm_builtins.h"

namespace ferrule::vm {
namespace {

// A tensor seen as lanes that run along one axis.
class Lanes {
 public:
  // With no axis, all the elements are one lane.
  Lanes(const DLTensor* tensor, std::optional<int64_t> axis)
      : data_(DataOf(Plain(tensor))), dtype_(tensor->dtype), width_(dtype_.bytes()) {
    length = CountElements(*tensor);
    if (!axis) return;
    if (*axis < -tensor->ndim || *axis >= tensor->ndim)
      Throw(kValueError, DescribeTensor(*tensor), " has no axis ", *axis);
    const ShapeView shape = ShapeOf(*tensor);
    const auto* along = shape.data() + (*axis + tensor->ndim) % tensor->ndim;
    length = *along;
    step_ = std::accumulate(along + 1, shape.data() + shape.size(), size_t{1}, std::multiplies());
    count = step_ * std::accumulate(shape.data(), along, size_t{1}, std::multiplies());
  }

  char* At(size_t lane, size_t i) const {
    return data_ + ((lane / step_ * length + i) * step_ + lane % step_) * width_;
  }

  // Unsigned numbers in the order of the elements. Both zeros are one, and NaN comes last.
  uint64_t Key(size_t lane, size_t i) const {
    uint64_t bits = 0;
    std::memcpy(&bits, At(lane, i), width_);
    if (infinity_ == 0) return dtype_.code == DataType::kInt ? bits ^ sign_ : bits;
    const uint64_t magnitude = bits & (sign_ - 1);
    return magnitude > infinity_ ? UINT64_MAX
           : bits == magnitude   ? sign_ + magnitude
                                 : sign_ - magnitude;
  }
  uint64_t KeyOfZero() const { return infinity_ != 0 || dtype_.code == DataType::kInt ? sign_ : 0; }

  void CopyFrom(size_t lane, size_t i, const Lanes& source, size_t from) const {
    if (source.dtype_ != dtype_)
      Throw(kTypeError, "cannot store ", source.dtype_.name(), " as ", dtype_.name());
    std::memcpy(At(lane, i), source.At(lane, from), width_);
  }

  void StoreIndex(size_t lane, size_t i, size_t index) const {
    const auto store = [&](auto value) { std::memcpy(At(lane, i), &value, width_); };
    if (infinity_ == 0) return store(index);
    if (width_ < sizeof(float)) Throw(kTypeError, "cannot store indices as ", dtype_.name());
    width_ == sizeof(float) ? store(static_cast<float>(index)) : store(static_cast<double>(index));
  }

  size_t count = 1;
  size_t length;

 private:
  uint64_t InfinityBits() const {
    if (dtype_ == DataType::Float(16)) return 0x7C00;
    if (dtype_ == DataType::BFloat(16)) return 0x7F80;
    if (dtype_ == DataType::Float(32)) return 0x7F800000;
    if (dtype_ == DataType::Float(64)) return 0x7FF0000000000000;
    const bool is_integer = dtype_.code <= DataType::kUInt || dtype_.code == DataType::kBool;
    if (!is_integer || dtype_.lanes != 1 || dtype_.bits % 8 != 0 || width_ > 8)
      Throw(kTypeError, "cannot order values of type ", dtype_.name());
    return 0;
  }

  char* data_;
  DataType dtype_;
  size_t width_;
  size_t step_ = 1;
  uint64_t infinity_ = InfinityBits();  // 0 for integers.
  uint64_t sign_ = uint64_t{1} << (8 * width_ - 1);
};

// Stores as many of each lane's first values, or their positions, as the outputs have room for.
// Equal values keep their order. `counts` says how much of each lane takes part.
void Sort(const DLTensor* input, const DLTensor* values, const DLTensor* indices, int64_t axis,
          bool ascending, const DLTensor* counts = nullptr) {
  const Lanes from(input, axis);
  const Lanes to_values(values != nullptr ? values : indices, axis);
  const Lanes to_indices(indices != nullptr ? indices : values, axis);
  const size_t kept = to_values.length;
  if (to_values.count != from.count || to_indices.count != from.count ||
      to_indices.length != kept || kept > from.length)
    Throw(kValueError, "the results do not have the shape of a sorted ", DescribeTensor(*input));
  const Scratch<std::pair<uint64_t, size_t>> order(from.length);
  for (size_t lane = 0; lane < from.count && kept > 0; ++lane) {
    for (size_t i = 0; i < from.length; ++i)
      order.items[i] = {ascending ? from.Key(lane, i) : ~from.Key(lane, i), i};
    const auto sorted = order.items.first(
        counts != nullptr ? std::clamp<int64_t>(IntegerAt(Plain(counts), lane), 0, from.length)
                          : from.length);
    const auto end = sorted.begin() + std::min(kept, sorted.size());
    std::nth_element(sorted.begin(), end, sorted.end());
    std::sort(sorted.begin(), end);
    for (size_t i = 0; i < kept; ++i) {
      if (values != nullptr) to_values.CopyFrom(lane, i, from, order.items[i].second);
      if (indices != nullptr) to_indices.StoreIndex(lane, i, order.items[i].second);
    }
  }
}

// The arguments are the input, one or two outputs, k, the axis, which outputs those are, and
// whether to take the smallest.
void TopK(PackedArgs args, Any* /*result*/) {
  const bool both = args.size() == 7;
  const PackedArgs options = After(args, both ? 3 : 2);
  const bool only_indices = options[2].As<std::string_view>() == "indices";
  Sort(args[0], only_indices ? nullptr : args[1].As<DLTensor*>(),
       both || only_indices ? args[both ? 2 : 1].As<DLTensor*>() : nullptr, options[1], options[3]);
}

NDArray NonZero(const DLTensor* input) {
  const Lanes all(input, std::nullopt);
  int64_t count = 0;
  for (size_t i = 0; i < all.length; ++i) count += all.Key(0, i) != all.KeyOfZero() ? 1 : 0;
  NDArray result = PooledTensor({std::max(input->ndim, 1), count}, DataType::Int(64));
  int64_t* column = result.data<int64_t>();
  for (size_t i = 0; i < all.length; ++i) {
    if (all.Key(0, i) == all.KeyOfZero()) continue;
    auto rest = static_cast<int64_t>(i);
    for (int axis = input->ndim - 1; axis > 0; rest /= input->shape[axis--])
      column[axis * count] = rest % input->shape[axis];
    *column++ = rest;
  }
  return result;
}

// The arguments are the input, whether to sort, whether to give each value's first position, each
// element's value and each value's count, and perhaps an axis whose slices are the elements.
void Unique(PackedArgs args, Any* result) {
  const DLTensor* input = args[0];
  const auto axis = args.size() > 5 ? args[5].As<std::optional<int64_t>>() : std::nullopt;
  const Lanes from(input, axis);
  const auto compare = [&](size_t a, size_t b) {
    auto order = std::strong_ordering::equal;
    for (size_t lane = 0; lane < from.count && order == 0; ++lane)
      order = from.Key(lane, a) <=> from.Key(lane, b);
    return order;
  };
  const Scratch<size_t> order(from.length);
  std::iota(order.items.begin(), order.items.end(), 0);
  std::ranges::sort(order.items, [&](size_t a, size_t b) {
    const auto relation = compare(a, b);
    return relation != 0 ? relation < 0 : a < b;
  });

  const Scratch<std::span<size_t>> room(from.length);
  int64_t count = 0;
  for (size_t first = 0, i = 1; i <= from.length; ++i) {
    if (i < from.length && compare(order.items[first], order.items[i]) == 0) continue;
    room.items[count++] = order.items.subspan(first, i - first);
    first = i;
  }
  const auto groups = room.items.first(count);
  if (!args[1].As<bool>())
    std::ranges::sort(groups, {}, [](std::span<size_t> group) { return group[0]; });

  int64_t* extents = nullptr;
  const Shape shape = PooledShape(axis ? input->ndim : 1, &extents);
  if (axis) std::ranges::copy(ShapeOf(*input), extents);
  extents[axis ? (*axis + input->ndim) % input->ndim : 0] = count;
  const std::array<NDArray, 4> outputs = {
      PooledTensor(shape, input->dtype), PooledTensor({count}, DataType::Int(64)),
      PooledTensor({std::ssize(order.items)}, DataType::Int(64)),
      PooledTensor({count}, DataType::Int(64))};
  const Lanes values(&outputs[0].tensor(), axis);
  for (int64_t i = 0; i < count; ++i) {
    for (size_t lane = 0; lane < from.count; ++lane) values.CopyFrom(lane, i, from, groups[i][0]);
    outputs[1].data<size_t>()[i] = groups[i][0];
    for (const size_t member : groups[i]) outputs[2].data<int64_t>()[member] = i;
    outputs[3].data<size_t>()[i] = groups[i].size();
  }
  Array<Any> wanted(PooledArray(outputs.size()));
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (i == 0 || args[i + 1].As<bool>()) wanted.push_back(outputs[i]);
  }
  *result = wanted.size() == 1 ? wanted[0] : Any(wanted);
}

void Assert(PackedArgs args, Any* /*result*/) {
  if ((args[0].Is<int64_t>() ? args[0].As<int64_t>() : IntegerAt(Plain(args[0]), 0)) != 0) return;
  Throw("AssertionError",
        "an assertion in the model failed: ", Quote(args[1].As<std::string_view>()));
}

}  // namespace

void ListOperators(const AddBuiltin& add) {
  using Tensor = const DLTensor*;
  add("tvm.contrib.sort.sort",
      [](Tensor x, Tensor y, int64_t axis, bool up) { Sort(x, y, nullptr, axis, up); });
  add("tvm.contrib.sort.argsort",
      [](Tensor x, Tensor y, int64_t axis, bool up) { Sort(x, nullptr, y, axis, up); });
  add("tvm.contrib.sort.argsort_nms", [](Tensor x, Tensor counts, Tensor y, int64_t axis, bool up) {
    Sort(x, nullptr, y, axis, up, counts);
  });
  add("tvm.contrib.sort.topk", &TopK);
  add("relax.run.assert_op", &Assert);
  add("relax.run.nonzero", &NonZero);
  add("relax.run.shape_to_tensor", [](const Shape& shape) {
    return PooledCopy(CompactTensor(shape.data(), {std::ssize(shape)}, DataType::Int(64)));
  });
  add("relax.run.unique", &Unique);
}

}  // namespace ferrule::vm
