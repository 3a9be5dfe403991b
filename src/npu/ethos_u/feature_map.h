#ifndef FERRULE_NPU_ETHOS_U_FEATURE_MAP_H_
#define FERRULE_NPU_ETHOS_U_FEATURE_MAP_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace ferrule::ethos_u {

using Memory = std::span<const uint64_t>;  // Each segment's address.

struct ByteRange {
  int64_t begin;
  int64_t end;
};

// A height x width x depth array in a segment, in up to four tiles.
struct FeatureMap {
  int segment = 0;
  int height = 0;
  int width = 0;
  int depth = 0;
  int bytes = 1;  // Of an element.
  bool is_signed = false;
  bool bricks = false;  // Channels come in bricks of 16, `stride_c` apart.
  int32_t zero_point = 0;
  std::array<int64_t, 4> bases{};  // Top left, top right, bottom left, bottom right.
  int left_width = 0;
  std::array<int, 2> top_heights{};  // Left, right.
  int64_t stride_x = 0;
  int64_t stride_y = 0;
  int64_t stride_c = 0;

  int64_t size() const { return int64_t{height} * width * depth; }
  int64_t lowest() const { return is_signed ? -(int64_t{1} << (8 * bytes - 1)) : 0; }
  int64_t highest() const { return lowest() + (int64_t{1} << (8 * bytes)) - 1; }

  // For each tile in use, the bytes that it spans.
  std::vector<ByteRange> Extents() const;

  // Row y of the map goes to `values + y * row_stride`, compact and less the zero point.
  // T is int16_t or int32_t.
  template <typename T>
  void Read(Memory memory, T* values, int64_t row_stride) const;
  // Pixels lie `pixel_stride` apart in `values`, which are cut to the element's width.
  void Write(Memory memory, const int32_t* values, int64_t pixel_stride) const;
};

}  // namespace ferrule::ethos_u

#endif  // FERRULE_NPU_ETHOS_U_FEATURE_MAP_H_
