#ifndef FERRULE_NPU_ETHOS_U_FILTER_H_
#define FERRULE_NPU_ETHOS_U_FILTER_H_

#include <array>
#include <compare>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/align.h"

namespace ferrule::ethos_u {

// Output channels are computed this many at a time.
inline constexpr int kLanes = 16;

// All that decides the order of a weight stream.
struct FilterShape {
  bool depthwise;
  bool part_kernel_first;
  bool wide_input;  // 16 bits.
  int height;
  int width;
  int dilation_y;
  int dilation_x;
  int input_depth;
  int output_depth;
  int block_depth;
  int micro_block_depth;
  int cores;

  auto operator<=>(const FilterShape&) const = default;

  // A convolution reads its input in runs: a whole row of the kernel, or one pixel if dilated.
  int runs_per_row() const { return dilation_x == 1 ? 1 : width; }
  int64_t run_pairs() const { return (int64_t{input_depth} * (width / runs_per_row()) + 1) / 2; }
  // How many weights the inner loops take.
  int64_t size() const {
    const int64_t per_channel =
        depthwise ? int64_t{height} * width : 2 * run_pairs() * runs_per_row() * height;
    return per_channel * AlignUp(output_depth, kLanes);
  }
};

// Decodes each core's stream into the order of the inner loops. For a convolution that is
// [block of kLanes outputs][run][pair of inputs][lane][2]; for a depthwise one, [block][tap][lane].
std::vector<int16_t> DecodeFilter(const FilterShape& shape,
                                  const std::array<std::string_view, 2>& streams);

}  // namespace ferrule::ethos_u

#endif  // FERRULE_NPU_ETHOS_U_FILTER_H_
