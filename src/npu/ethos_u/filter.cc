#include "npu/ethos_u/filter.h"

#include <algorithm>

#include "npu/ethos_u/weight_stream.h"

namespace ferrule::ethos_u {
namespace {

constexpr int kInputMicroBlock = 8;
constexpr int kLargestKernelPart = 8;  // In dilated pixels, each way.

// The weights that the NPU takes in one go: some outputs, some inputs and part of the kernel.
struct Brick {
  int output;
  int outputs;
  int input;
  int inputs;  // With padding.
  int y;
  int x;
  int width;
  int taps;
  int padded_taps;
};

int TapUnit(const FilterShape& shape) {
  if (shape.part_kernel_first) return shape.wide_input ? 2 : 4;
  return shape.depthwise ? 4 : 1;
}

template <typename Visit>
void ForEachBrick(const FilterShape& shape, int outputs, int block_depth, Visit visit) {
  const int input_block = shape.part_kernel_first || shape.wide_input ? 16 : 32;
  const int tap_unit = TapUnit(shape);
  const int part_height = kLargestKernelPart / shape.dilation_y;
  const int part_width = kLargestKernelPart / shape.dilation_x;
  const int depth = shape.depthwise ? 1 : shape.input_depth;
  for (int output = 0; output < outputs; output += block_depth) {
    for (int input = 0; input < depth; input += input_block) {
      const int used = shape.part_kernel_first
                           ? AlignUp(std::min(input_block, depth - input), kInputMicroBlock)
                           : input_block;
      for (int y = 0; y < shape.height; y += part_height) {
        for (int x = 0; x < shape.width; x += part_width) {
          const int width = std::min(part_width, shape.width - x);
          const int taps = width * std::min(part_height, shape.height - y);
          visit(Brick{output,
                      static_cast<int>(AlignUp(std::min(block_depth, outputs - output),
                                               shape.micro_block_depth)),
                      input, shape.depthwise ? 1 : used, y, x, width, taps,
                      static_cast<int>(AlignUp(taps, tap_unit))});
        }
      }
    }
  }
}

// Where in a brick the stream has the weight for an output, a tap and an input.
int64_t StreamIndex(const FilterShape& shape, const Brick& brick, int output, int tap, int input) {
  const int group = shape.depthwise ? 1 : kInputMicroBlock;
  const int micro = shape.micro_block_depth;
  const int64_t by_output_and_tap = output / micro * brick.padded_taps + tap;
  const int64_t micro_block =
      shape.part_kernel_first
          ? input / group * (brick.outputs / micro * brick.padded_taps) + by_output_and_tap
          : by_output_and_tap * (brick.inputs / group) + input / group;
  return (micro_block * micro + output % micro) * group + input % group;
}

int64_t FilterIndex(const FilterShape& shape, int output, int y, int x, int input) {
  const int64_t row = int64_t{output / kLanes} * shape.height + y;
  if (shape.depthwise) return (row * shape.width + x) * kLanes + output % kLanes;
  const bool whole_rows = shape.runs_per_row() == 1;
  const int64_t run = whole_rows ? row : row * shape.width + x;
  const int64_t in_run = whole_rows ? int64_t{x} * shape.input_depth + input : input;
  return ((run * shape.run_pairs() + in_run / 2) * kLanes + output % kLanes) * 2 + in_run % 2;
}

// The cores take alternate output channels.
void PlaceCore(const FilterShape& shape, int core, std::string_view stream,
               std::vector<int16_t>& filter) {
  const auto share = [&](int channels) {
    return (channels + shape.cores - 1 - core) / shape.cores;
  };
  const int outputs = share(shape.output_depth);
  const int block_depth = std::max(1, share(shape.block_depth));
  const auto size_of = [](const Brick& brick) {
    return static_cast<size_t>(brick.outputs) * brick.inputs * brick.padded_taps;
  };
  size_t count = 0;
  ForEachBrick(shape, outputs, block_depth, [&](const Brick& brick) { count += size_of(brick); });
  const std::vector<int16_t> weights = DecodeWeightStream(stream, count);

  const int16_t* next = weights.data();
  ForEachBrick(shape, outputs, block_depth, [&](const Brick& brick) {
    const int inputs =
        shape.depthwise ? 1 : std::min(brick.inputs, shape.input_depth - brick.input);
    for (int output = 0; output < std::min(block_depth, outputs - brick.output); ++output) {
      const int channel = (brick.output + output) * shape.cores + core;
      for (int tap = 0; tap < brick.taps; ++tap) {
        for (int input = 0; input < inputs; ++input) {
          filter[FilterIndex(shape, channel, brick.y + tap / brick.width,
                             brick.x + tap % brick.width, brick.input + input)] =
              next[StreamIndex(shape, brick, output, tap, input)];
        }
      }
    }
    next += size_of(brick);
  });
}

}  // namespace

std::vector<int16_t> DecodeFilter(const FilterShape& shape,
                                  const std::array<std::string_view, 2>& streams) {
  std::vector<int16_t> filter(shape.size());
  for (int core = 0; core < shape.cores; ++core) PlaceCore(shape, core, streams[core], filter);
  return filter;
}

}  // namespace ferrule::ethos_u
