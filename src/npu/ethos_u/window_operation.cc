// Convolution and pooling. The input is first laid out compactly, upscaled, padded with zeros and
// less its zero point, so that the loops need no tests.
#include <algorithm>
#include <cstring>
#include <utility>

#include "ferrule/device/ndarray.h"
#include "npu/ethos_u/operation.h"

namespace ferrule::ethos_u {
namespace {

using Kind = WindowSpec::Kind;

class WindowOperation final : public Operation {
 public:
  explicit WindowOperation(WindowSpec spec)
      : spec_(std::move(spec)),
        out_(spec_.output.map),
        depth_(spec_.input.depth),
        rows_(spec_.y.Padded(out_.height)),
        row_stride_(spec_.x.Padded(out_.width) * depth_),
        pixels_(int64_t{out_.height} * out_.width),
        stride_(AlignUp(out_.depth, kLanes)) {
    const bool whole_rows = spec_.kind == Kind::kConvolution && spec_.shape.runs_per_row() == 1;
    for (int y = 0; y < spec_.y.taps; ++y) {
      for (int x = 0; x < (whole_rows ? 1 : spec_.x.taps); ++x)
        taps_.push_back(y * spec_.y.dilation * row_stride_ + x * spec_.x.dilation * depth_);
    }
    for (int y = 0; y < out_.height; ++y) {
      for (int x = 0; x < out_.width; ++x)
        origins_.push_back(y * spec_.y.stride * row_stride_ + x * spec_.x.stride * depth_);
    }
    PrepareLanes();
  }

  size_t scratch_bytes() const override {
    return 4 * (pixels_ * stride_ + rows_ * row_stride_ + kLanes + spec_.input.size());
  }

  void Run(Memory memory, void* scratch) const override {
    auto* results = static_cast<int32_t*>(scratch);
    int32_t* staging = results + pixels_ * stride_;
    if (lanes_.empty()) {
      ComputeExactly(Stage(memory, staging), results);
    } else {
      ComputeInLanes(Stage(memory, reinterpret_cast<int16_t*>(staging)), results);
    }
    spec_.output.Store(memory, results, stride_);
  }

 private:
  // The inner loops work in 16 and 32 bits, which is enough for nearly all 8-bit operations.
  void PrepareLanes() {
    const OutputStage& output = spec_.output;
    const bool is_plain_sum = spec_.kind == Kind::kAverage && !spec_.is_padded();
    if ((!spec_.filter && !is_plain_sum) || spec_.input.bytes != 1 || !output.suits_lanes()) {
      return;
    }
    const int64_t terms =
        int64_t{spec_.y.taps} * spec_.x.taps * (spec_.kind == Kind::kConvolution ? depth_ : 1);
    const int64_t largest_input = std::max(spec_.input.highest() - spec_.input.zero_point,
                                           spec_.input.zero_point - spec_.input.lowest());
    if (largest_input > INT16_MAX) return;
    for (int channel = 0; channel < out_.depth; channel += kLanes) {
      const auto lanes = ToLanes(std::span(spec_.scales).subspan(channel), output.rounding,
                                 terms * largest_input * (is_plain_sum ? 1 : 255));
      if (!lanes) return lanes_.clear();
      lanes_.push_back(*lanes);
    }
    if (is_plain_sum) ones_.assign(taps_.size() * kLanes, 1);
    if (spec_.kind == Kind::kConvolution && pixels_ == 1 && taps_.size() == 1 &&
        std::ranges::all_of(*spec_.filter,
                            [](int16_t weight) { return std::in_range<int8_t>(weight); })) {
      narrow_filter_ = NDArray::Empty({std::ssize(*spec_.filter)}, DataType::Int(8));
      std::ranges::copy(*spec_.filter, narrow_filter_.data<int8_t>());
      spec_.filter = nullptr;
    }
  }

  template <typename T>
  const T* Stage(Memory memory, T* padded) const {
    const int64_t size = rows_ * row_stride_;
    const bool fills_all = !spec_.is_padded() && spec_.upscale == WindowSpec::Upscale::kNone;
    std::fill(padded + (fills_all ? size : 0), padded + size + kLanes, 0);
    T* inside = padded + spec_.y.before * row_stride_ + spec_.x.before * depth_;
    if (spec_.upscale == WindowSpec::Upscale::kNone) {
      if (spec_.input.size() > 0) spec_.input.Read(memory, inside, row_stride_);
      return padded;
    }
    T* original = padded + size + kLanes;
    spec_.input.Read(memory, original, spec_.input.width * depth_);
    const int step = spec_.upscale == WindowSpec::Upscale::kZeros ? 2 : 1;
    for (int64_t y = 0; y < rows_ - spec_.y.before - spec_.y.after; y += step) {
      for (int64_t x = 0; x < row_stride_ / depth_ - spec_.x.before - spec_.x.after; x += step) {
        std::copy_n(original + (y / 2 * spec_.input.width + x / 2) * depth_, depth_,
                    inside + y * row_stride_ + x * depth_);
      }
    }
    return padded;
  }

  void ComputeInLanes(const int16_t* input, int32_t* results) const {
    const InnerLoops& loops = InnerLoops::Best();
    const int64_t run_pairs = spec_.kind == Kind::kConvolution ? spec_.shape.run_pairs() : 0;
    if (narrow_filter_) {
      const int8_t* weights = narrow_filter_.data<int8_t>();
      for (int64_t lane = 0; lane < stride_; lane += kLanes)
        loops.multiply(input, weights + lane * 2 * run_pairs, run_pairs, results + lane);
      for (size_t block = 0; block < lanes_.size(); ++block)
        loops.rescale(lanes_[block], spec_.output.clamp, results + block * kLanes, 1, stride_);
      return;
    }
    const size_t block_size = spec_.filter ? spec_.filter->size() / lanes_.size() : 0;
    for (size_t block = 0; block < lanes_.size(); ++block) {
      const int16_t* weights =
          spec_.filter ? spec_.filter->data() + block * block_size : ones_.data();
      int32_t* sums = results + block * kLanes;
      if (spec_.kind == Kind::kConvolution) {
        loops.convolve({input, origins_, taps_}, weights, run_pairs, sums, stride_);
      } else {
        loops.depthwise({input + block * kLanes, origins_, taps_}, weights, sums, stride_);
      }
      loops.rescale(lanes_[block], spec_.output.clamp, sums, pixels_, stride_);
    }
  }

  void ComputeExactly(const int32_t* input, int32_t* results) const {
    for (int64_t pixel = 0; pixel < pixels_; ++pixel) {
      const int32_t* window = input + origins_[pixel];
      for (int channel = 0; channel < out_.depth; ++channel) {
        const int64_t value =
            spec_.filter ? WeightedSum(window, channel) : Pool(window, pixel, channel);
        results[pixel * stride_ + channel] =
            spec_.output.Finish(spec_.scales[channel].Apply(value, spec_.output.rounding));
      }
    }
  }

  int64_t WeightedSum(const int32_t* window, int channel) const {
    const int16_t* weights =
        spec_.filter->data() + channel / kLanes * (spec_.filter->size() / (stride_ / kLanes));
    int64_t sum = 0;
    for (const int32_t tap : taps_) {
      if (spec_.kind == Kind::kDepthwise) {
        sum += int64_t{window[tap + channel]} * weights[channel % kLanes];
        weights += kLanes;
        continue;
      }
      for (int64_t i = 0; i < 2 * spec_.shape.run_pairs(); i += 2, weights += 2 * kLanes) {
        const int16_t* pair = weights + channel % kLanes * 2;
        sum += int64_t{window[tap + i]} * pair[0] + int64_t{window[tap + i + 1]} * pair[1];
      }
    }
    return sum;
  }

  // The taps of one axis that fall on the input and not on its padding.
  static std::pair<int64_t, int64_t> TapsInside(const Axis& axis, int outputs, int64_t output) {
    const int64_t start = output * axis.stride;
    return {std::max<int64_t>(0, axis.before - start),
            std::min<int64_t>(axis.taps, axis.Padded(outputs) - axis.after - start)};
  }

  int64_t Pool(const int32_t* window, int64_t pixel, int channel) const {
    const auto [top, bottom] = TapsInside(spec_.y, out_.height, pixel / out_.width);
    const auto [left, right] = TapsInside(spec_.x, out_.width, pixel % out_.width);
    const bool all_channels = spec_.kind == Kind::kSumOfChannels;
    int64_t sum = 0;
    int32_t largest = INT32_MIN;
    for (int64_t y = top; y < bottom; ++y) {
      for (int64_t x = left; x < right; ++x) {
        for (const int32_t value :
             std::span(window + y * row_stride_ + x * depth_ + (all_channels ? 0 : channel),
                       all_channels ? depth_ : 1)) {
          sum += value;
          largest = std::max(largest, value);
        }
      }
    }
    if (spec_.kind == Kind::kMax) return largest;
    if (all_channels || !spec_.is_padded()) return sum;
    // With padding, each window has a divisor of its own, so the NPU divides for itself.
    const int64_t count = std::max<int64_t>(1, (bottom - top) * (right - left));
    return (sum + (sum < 0 ? -count : count) / 2) / count;
  }

  WindowSpec spec_;
  const FeatureMap& out_;
  const int64_t depth_;
  const int64_t rows_;
  const int64_t row_stride_;
  const int64_t pixels_;
  const int64_t stride_;  // Between the pixels of the results.
  std::vector<int32_t> taps_;
  std::vector<int32_t> origins_;
  std::vector<LaneScales> lanes_;  // Empty if the inner loops do not suit.
  std::vector<int16_t> ones_;
  NDArray narrow_filter_;  // In place of the filter, for a single pixel.
};

}  // namespace

std::unique_ptr<Operation> MakeWindowOperation(WindowSpec spec) {
  return std::make_unique<WindowOperation>(std::move(spec));
}

}  // namespace ferrule::ethos_u
