#include "npu/ethos_u/feature_map.h"

#include <algorithm>
#include <cstring>

#include "npu/ethos_u/inner_loops.h"

namespace ferrule::ethos_u {
namespace {

constexpr int kBrick = 16;

// Calls `visit(offset, y, x, pixels)` for each row of each tile.
template <typename Visit>
void ForEachRow(const FeatureMap& map, Visit visit) {
  const int left = std::min(map.left_width, map.width);
  for (int side = 0; side < (left < map.width ? 2 : 1); ++side) {
    for (int y = 0; y < map.height; ++y) {
      const bool top = y < map.top_heights[side];
      const int64_t offset =
          map.bases[side + (top ? 0 : 2)] + (top ? y : y - map.top_heights[side]) * map.stride_y;
      visit(offset, y, side * left, side == 0 ? left : map.width - left);
    }
  }
}

// Calls `visit(address, y, x, channel, grid)` for each set of equally spaced runs of elements.
template <typename Visit>
void ForEachGrid(const FeatureMap& map, Memory memory, int64_t pixel_stride, Visit visit) {
  const int run = map.bricks ? kBrick : map.depth;
  ForEachRow(map, [&](int64_t offset, int y, int x, int pixels) {
    uint8_t* row = reinterpret_cast<uint8_t*>(memory[map.segment]) + offset;
    // The whole bricks of a lone pixel are equally spaced too.
    const int together = map.bricks && pixels == 1 ? map.depth / kBrick : 0;
    if (together > 0) visit(row, y, x, 0, Grid{together, kBrick, map.stride_c, kBrick});
    for (int channel = together * kBrick; channel < map.depth; channel += run) {
      Grid grid = {pixels, std::min(run, map.depth - channel), map.stride_x, pixel_stride};
      if (grid.length == pixel_stride && grid.length * map.bytes == map.stride_x)
        grid = {1, grid.length * pixels, 0, 0};
      visit(row + channel / run * map.stride_c, y, x, channel, grid);
    }
  });
}

template <typename Stored, typename T>
void ReadGrid(const uint8_t* from, const Grid& grid, int32_t zero_point, T* to) {
  for (int64_t run = 0; run < grid.runs; ++run) {
    for (int64_t i = 0; i < grid.length; ++i) {
      Stored value;
      std::memcpy(&value, from + run * grid.stored_stride + i * sizeof(Stored), sizeof(Stored));
      to[run * grid.value_stride + i] = static_cast<T>(value - zero_point);
    }
  }
}

template <typename Stored>
void WriteGrid(const int32_t* from, const Grid& grid, uint8_t* to) {
  for (int64_t run = 0; run < grid.runs; ++run) {
    for (int64_t i = 0; i < grid.length; ++i) {
      std::memcpy(to + run * grid.stored_stride + i * sizeof(Stored),
                  from + run * grid.value_stride + i, sizeof(Stored));
    }
  }
}

}  // namespace

std::vector<ByteRange> FeatureMap::Extents() const {
  std::array<ByteRange, 4> tiles;
  tiles.fill({INT64_MAX, INT64_MIN});
  const int run = bricks ? kBrick : depth;
  const int last_run = (depth - 1) / run;
  ForEachRow(*this, [&](int64_t offset, int y, int x, int pixels) {
    ByteRange& tile = tiles[(x > 0 ? 1 : 0) + (y < top_heights[x > 0 ? 1 : 0] ? 0 : 2)];
    // The last brick may be short, so with a small stride the one before can reach further.
    for (const int brick : {0, std::max(0, last_run - 1), last_run}) {
      for (const int pixel : {0, pixels - 1}) {
        const int64_t begin = offset + brick * stride_c + pixel * stride_x;
        tile = {std::min(tile.begin, begin),
                std::max(tile.end, begin + int64_t{std::min(run, depth - brick * run)} * bytes)};
      }
    }
  });
  std::vector<ByteRange> used;
  std::copy_if(tiles.begin(), tiles.end(), std::back_inserter(used),
               [](const ByteRange& tile) { return tile.begin < tile.end; });
  return used;
}

template <typename T>
void FeatureMap::Read(Memory memory, T* values, int64_t row_stride) const {
  const InnerLoops& loops = InnerLoops::Best();
  ForEachGrid(*this, memory, depth,
              [&](const uint8_t* from, int y, int x, int channel, const Grid& grid) {
                T* to = values + y * row_stride + int64_t{x} * depth + channel;
                if (bytes == 4) return ReadGrid<int32_t>(from, grid, 0, to);
                if (bytes == 2)
                  return is_signed ? ReadGrid<int16_t>(from, grid, zero_point, to)
                                   : ReadGrid<uint16_t>(from, grid, zero_point, to);
                if constexpr (sizeof(T) == 2) {
                  loops.widen_to_16(from, grid, is_signed, zero_point, to);
                } else {
                  loops.widen_to_32(from, grid, is_signed, zero_point, to);
                }
              });
}

template void FeatureMap::Read(Memory, int16_t*, int64_t) const;
template void FeatureMap::Read(Memory, int32_t*, int64_t) const;

void FeatureMap::Write(Memory memory, const int32_t* values, int64_t pixel_stride) const {
  const auto write = bytes == 1   ? InnerLoops::Best().narrow
                     : bytes == 2 ? &WriteGrid<int16_t>
                                  : &WriteGrid<int32_t>;
  ForEachGrid(*this, memory, pixel_stride,
              [&](uint8_t* to, int y, int x, int channel, const Grid& grid) {
                write(values + (int64_t{y} * width + x) * pixel_stride + channel, grid, to);
              });
}

}  // namespace ferrule::ethos_u
