#include <algorithm>
#include <bit>

#include "npu/ethos_u/operation.h"

namespace ferrule::ethos_u {
namespace {

using Kind = ElementwiseSpec::Kind;
using Operand = ElementwiseSpec::Operand;

constexpr Clamp kNoClamp = {0, INT32_MIN, INT32_MAX};

class ElementwiseOperation final : public Operation {
 public:
  explicit ElementwiseOperation(const ElementwiseSpec& spec)
      : spec_(spec), out_(spec_.output.map), count_(AlignUp(out_.size(), kLanes)) {
    PrepareLanes();
  }

  size_t scratch_bytes() const override { return 3 * count_ * sizeof(int32_t); }

  void Run(Memory memory, void* scratch) const override {
    auto* a = static_cast<int32_t*>(scratch);
    int32_t* b = a + count_;
    Stage(memory, spec_.a, a, b + count_);
    Stage(memory, spec_.b, b, b + count_);
    if (lanes_.empty()) {
      for (int64_t i = 0; i < out_.size(); ++i) a[i] = spec_.output.Finish(Compute(a[i], b[i]));
    } else {
      ComputeInLanes(a, b);
    }
    spec_.output.Store(memory, a, out_.depth);
  }

 private:
  // The sums and products of 8-bit values can use the inner loop that rescales.
  void PrepareLanes() {
    const OutputStage& output = spec_.output;
    if (spec_.kind > Kind::kSub || spec_.a.map.bytes != 1 || spec_.b.map.bytes != 1 ||
        !output.suits_lanes()) {
      return;
    }
    const auto largest = [](const Operand& operand) {
      return 255 + std::abs(int64_t{operand.map.zero_point}) + std::abs(operand.constant);
    };
    const int64_t a = spec_.a.scale.Apply(largest(spec_.a), Rounding::kDouble) + 1;
    const int64_t b = spec_.b.scale.Apply(largest(spec_.b), Rounding::kDouble) + 1;
    const auto for_a = ToLanes({&spec_.a.scale, 1}, Rounding::kDouble, largest(spec_.a));
    const auto for_b = ToLanes({&spec_.b.scale, 1}, Rounding::kDouble, largest(spec_.b));
    if (!for_a || !for_b) return;
    const auto for_result =
        ToLanes({&spec_.scale, 1}, output.rounding, spec_.kind == Kind::kMul ? a * b : a + b);
    if (for_result) lanes_ = {*for_a, *for_b, *for_result};
  }

  // The operand's values, broadcast to the output's shape.
  void Stage(Memory memory, const Operand& operand, int32_t* values, int32_t* spare) const {
    const FeatureMap& map = operand.map;
    std::fill(values + (map.size() == 0 ? 0 : out_.size()), values + count_, operand.constant);
    if (map.size() == 0) return;
    map.Read(memory, map.size() == out_.size() ? values : spare, int64_t{map.width} * map.depth);
    if (map.size() == out_.size()) return;
    for (int y = 0; y < out_.height; ++y) {
      for (int x = 0; x < out_.width; ++x, values += out_.depth) {
        const int32_t* pixel =
            spare + (int64_t{y % map.height} * map.width + x % map.width) * map.depth;
        map.depth == 1 ? std::fill_n(values, out_.depth, *pixel)
                       : std::copy_n(pixel, out_.depth, values);
      }
    }
  }

  void ComputeInLanes(int32_t* __restrict a, int32_t* __restrict b) const {
    const auto rescale = InnerLoops::Best().rescale;
    const int64_t rows = count_ / kLanes;
    if (spec_.kind == Kind::kMul) {
      for (int64_t i = 0; i < rows * kLanes; ++i) a[i] *= b[i];
    } else {
      rescale(lanes_[0], kNoClamp, a, rows, kLanes);
      rescale(lanes_[1], kNoClamp, b, rows, kLanes);
      const int32_t negate = spec_.kind == Kind::kSub ? -1 : 0;
      for (int64_t i = 0; i < rows * kLanes; ++i) a[i] += (b[i] ^ negate) - negate;
    }
    rescale(lanes_[2], spec_.output.clamp, a, rows, kLanes);
  }

  int64_t Compute(int64_t a, int64_t b) const {
    const Rounding rounding = spec_.output.rounding;
    switch (spec_.kind) {
      case Kind::kMul:
        return spec_.scale.Apply(a * b, rounding);
      case Kind::kAdd:
      case Kind::kSub: {
        const int64_t second = spec_.b.scale.Apply(b, Rounding::kDouble);
        return spec_.scale.Apply(spec_.a.scale.Apply(a, Rounding::kDouble) +
                                     (spec_.kind == Kind::kAdd ? second : -second),
                                 rounding);
      }
      case Kind::kMin:
        return std::min(a, b);
      case Kind::kMax:
        return std::max(a, b);
      case Kind::kLeakyRelu:
        return a < 0 ? spec_.scale.Apply(a, rounding) : a;
      case Kind::kAbs:
        return spec_.scale.Apply(std::abs(a), rounding);
      case Kind::kCountZeros:
        return std::countl_zero(static_cast<uint32_t>(a));
      case Kind::kShiftRight:
        return Scale{0, 1, static_cast<int>(b & 63)}.Apply(a, rounding);
      case Kind::kShiftLeft:
        return a << (b & 31);
    }
    return 0;
  }

  const ElementwiseSpec spec_;
  const FeatureMap& out_;
  const int64_t count_;
  std::vector<LaneScales> lanes_;  // For each operand and the result; empty if they do not suit.
};

}  // namespace

std::unique_ptr<Operation> MakeElementwiseOperation(const ElementwiseSpec& spec) {
  return std::make_unique<ElementwiseOperation>(spec);
}

}  // namespace ferrule::ethos_u
