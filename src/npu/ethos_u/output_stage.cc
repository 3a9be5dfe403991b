#include "npu/ethos_u/output_stage.h"

#include <algorithm>
#include <cmath>

#include "core/align.h"

namespace ferrule::ethos_u {
namespace {

// The logistic function in steps of 1/24, scaled by 2^16, between which the NPU interpolates.
const std::array<int64_t, 256>& LogisticSamples() {
  static const auto samples = [] {
    std::array<int64_t, 256> values{};
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = std::llround(65536 / (1 + std::exp(static_cast<double>(i) / -24)));
    values.back() = 65535;
    return values;
  }();
  return samples;
}

// Scaled by 2^(16 + fraction_bits); `limit` applies past the last sample.
int64_t Logistic(int64_t magnitude, int fraction_bits, int64_t limit) {
  const int64_t step = magnitude >> fraction_bits;
  if (step >= 255) return limit;
  const auto& samples = LogisticSamples();
  return (samples[step] << fraction_bits) +
         (magnitude - (step << fraction_bits)) * (samples[step + 1] - samples[step]);
}

// For both, an input of 0x3000 stands for 1 and so does an output of 0x8000.
int64_t Sigmoid(int64_t x) {
  const int64_t positive = Logistic(std::abs(x), 9, 0x7FFF << 10);
  return ((x >= 0 ? positive : (1 << 25) - positive - 1) + 512) >> 10;
}

int64_t Tanh(int64_t x) {
  const int64_t positive = Logistic(std::abs(x), 8, 0xFFFF << 8) - (1 << 23);
  return ((x >= 0 ? positive : -positive - 1) + 128) >> 8;
}

template <typename T>
T EntryOf(std::string_view table, uint32_t index) {
  return LoadUnaligned<T>(table.data() + index * sizeof(T));
}

// `value` is wide because it may be any 32-bit number before the index wraps.
int32_t LookUp(const OutputStage& stage, int64_t value) {
  if (stage.map.bytes == 2) {
    // 512 pieces of a line, each a base and a slope.
    const auto position = static_cast<uint16_t>(value + (stage.signed_index ? 32768 : 0));
    const auto [base, slope] = EntryOf<std::array<int16_t, 2>>(stage.table, position >> 7);
    return base + ((slope * (position & 127) + 64) >> 7);
  }
  const auto index = static_cast<uint8_t>(value + (stage.signed_index ? 128 : 0));
  return stage.map.bytes == 1 ? EntryOf<uint8_t>(stage.table, index)
                              : EntryOf<int32_t>(stage.table, index);
}

}  // namespace

int64_t Scale::RoundingTerm(Rounding rounding, bool negative) const {
  if (shift == 0) return 0;
  if (rounding == Rounding::kTruncate)
    return negative ? static_cast<int64_t>((uint64_t{1} << shift) - 1) : 0;
  const int64_t first_rounding = rounding == Rounding::kDouble && shift > first_rounding_bit
                                     ? 1 << (first_rounding_bit - 1)
                                     : 0;
  return (int64_t{1} << (shift - 1)) + (negative ? -first_rounding : first_rounding);
}

int64_t Scale::Apply(int64_t value, Rounding rounding) const {
  constexpr int64_t kFar = int64_t{1} << 60;
  const __int128_t product = (static_cast<__int128_t>(value) + bias) * multiplier;
  return static_cast<int64_t>(std::clamp<__int128_t>(
      (product + RoundingTerm(rounding, product < 0)) >> shift, -kFar, kFar));
}

std::optional<LaneScales> ToLanes(std::span<const Scale> scales, Rounding rounding,
                                  int64_t largest) {
  constexpr int64_t kLargestResult = INT32_MAX - (1 << 17);  // Leaves room for the zero point.
  LaneScales lanes{};
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const Scale& scale = scales[std::min(lane, scales.size() - 1)];
    const size_t at = lane / 2 + lane % 2 * (kLanes / 2);
    // Pruned channels have extreme scales, but the same result whatever their sum is.
    if (const int64_t result = scale.Apply(largest, rounding);
        largest <= INT32_MAX && result == scale.Apply(-largest, rounding)) {
      lanes.rounding_if_positive[at] = std::clamp<int64_t>(result, -kLargestResult, kLargestResult);
      continue;
    }
    const int64_t reach = largest + std::abs(scale.bias);
    if (reach > INT32_MAX || scale.multiplier > INT32_MAX || scale.shift > 62 ||
        (reach * scale.multiplier) >> scale.shift > kLargestResult)
      return std::nullopt;
    lanes.bias[lane] = static_cast<int32_t>(scale.bias);
    lanes.multiplier[lane] = static_cast<int32_t>(scale.multiplier);
    lanes.shift[at] = scale.shift;
    lanes.rounding_if_positive[at] = scale.RoundingTerm(rounding, false);
    lanes.rounding_if_negative[at] = scale.RoundingTerm(rounding, true);
  }
  return lanes;
}

int32_t OutputStage::Finish(int64_t value) const {
  if (function == Function::kTanh) value = Tanh(value);
  if (function == Function::kSigmoid) value = Sigmoid(value);
  return static_cast<int32_t>(
      std::min<int64_t>(std::max<int64_t>(value + clamp.zero_point, clamp.lowest), clamp.highest));
}

void OutputStage::Store(Memory memory, int32_t* values, int64_t pixel_stride) const {
  for (int64_t pixel = 0; function == Function::kTable && pixel < int64_t{map.height} * map.width;
       ++pixel) {
    for (int32_t& value : std::span(values + pixel * pixel_stride, map.depth))
      value = LookUp(*this, value);
  }
  map.Write(memory, values, pixel_stride);
}

}  // namespace ferrule::ethos_u
