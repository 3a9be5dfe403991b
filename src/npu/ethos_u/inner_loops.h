// The few loops that all 8-bit operations spend their time in, for the best instructions at hand.
#ifndef FERRULE_NPU_ETHOS_U_INNER_LOOPS_H_
#define FERRULE_NPU_ETHOS_U_INNER_LOOPS_H_

#include <array>
#include <cstdint>
#include <span>

#include "npu/ethos_u/filter.h"

namespace ferrule::ethos_u {

// Equally spaced runs of consecutive elements, as stored (in bytes) and as values (in elements).
struct Grid {
  int64_t runs;
  int64_t length;
  int64_t stored_stride;
  int64_t value_stride;
};

// Which inputs each output pixel sees. Loops may read up to kLanes elements past the last.
struct Windows {
  const int16_t* input;
  std::span<const int32_t> origins;  // One for each pixel.
  std::span<const int32_t> taps;     // From a pixel's origin, one for each run or tap.
};

// For kLanes channels: ((value + bias) * multiplier + rounding) >> shift, with the rounding chosen
// by sign. The 64-bit fields have the even lanes first and then the odd ones.
struct alignas(64) LaneScales {
  std::array<int32_t, kLanes> bias;
  std::array<int32_t, kLanes> multiplier;
  std::array<int64_t, kLanes> shift;
  std::array<int64_t, kLanes> rounding_if_positive;
  std::array<int64_t, kLanes> rounding_if_negative;
};

struct Clamp {
  int32_t zero_point;  // Added first.
  int32_t lowest;
  int32_t highest;
};

struct InnerLoops {
  static const InnerLoops& Best();

  void (*widen_to_16)(const uint8_t* from, const Grid& grid, bool is_signed, int32_t zero_point,
                      int16_t* to);
  void (*widen_to_32)(const uint8_t* from, const Grid& grid, bool is_signed, int32_t zero_point,
                      int32_t* to);
  void (*narrow)(const int32_t* from, const Grid& grid, uint8_t* to);

  // Each writes kLanes channels of every pixel to `sums`, with pixels `stride` apart.
  void (*convolve)(const Windows& windows, const int16_t* weights, int64_t run_pairs, int32_t* sums,
                   int64_t stride);
  // One pixel with one run, as in a fully connected layer, where reading the weights is the cost.
  void (*multiply)(const int16_t* input, const int8_t* weights, int64_t pairs, int32_t* sums);
  void (*depthwise)(const Windows& windows, const int16_t* weights, int32_t* sums, int64_t stride);
  void (*rescale)(const LaneScales& scales, const Clamp& clamp, int32_t* values, int64_t pixels,
                  int64_t stride);
};

}  // namespace ferrule::ethos_u

#endif  // FERRULE_NPU_ETHOS_U_INNER_LOOPS_H_
