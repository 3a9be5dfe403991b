// What every operation does to its sums: scale, round, add the zero point, clamp, and look up.
#ifndef FERRULE_NPU_ETHOS_U_OUTPUT_STAGE_H_
#define FERRULE_NPU_ETHOS_U_OUTPUT_STAGE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "npu/ethos_u/feature_map.h"
#include "npu/ethos_u/inner_loops.h"

namespace ferrule::ethos_u {

enum class Rounding : uint8_t {
  kDouble,  // As TensorFlow Lite, which rounds at bit 31 and again at the end.
  kTruncate,
  kHalfUp,
};

struct Scale {
  int64_t bias = 0;
  int64_t multiplier = 1;
  int shift = 0;
  int first_rounding_bit = 31;  // Lower where TensorFlow Lite would have shifted the value left.

  // What is added before the shift.
  int64_t RoundingTerm(Rounding rounding, bool negative) const;
  // Saturates far beyond 32 bits.
  int64_t Apply(int64_t value, Rounding rounding) const;
};

// Scales in the form of the inner loop, if no value up to `largest` in size can overflow there.
std::optional<LaneScales> ToLanes(std::span<const Scale> scales, Rounding rounding,
                                  int64_t largest);

struct OutputStage {
  enum class Function : uint8_t { kNone, kTanh, kSigmoid, kTable };

  // Can the inner loop that rescales do all that Finish does?
  bool suits_lanes() const { return function == Function::kNone || function == Function::kTable; }
  // The value to store, from a scaled one; a table is applied later, by Store.
  int32_t Finish(int64_t value) const;
  void Store(Memory memory, int32_t* values, int64_t pixel_stride) const;

  FeatureMap map;
  Rounding rounding = Rounding::kDouble;
  Clamp clamp{};
  Function function = Function::kNone;
  std::string_view table;  // In the weights, which outlive this.
  bool signed_index = true;
};

}  // namespace ferrule::ethos_u

#endif  // FERRULE_NPU_ETHOS_U_OUTPUT_STAGE_H_
