#include "npu/ethos_u/inner_loops.h"

#include <cstring>
#include <utility>

// Highway includes this file again for each instruction set. Fixed-width vectors are enough for
// kLanes channels, and can be kept in arrays.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "npu/ethos_u/inner_loops.cc"
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
// GCC before 12.3 otherwise gets one-lane vectors, which cannot hold a pair.
#define HWY_BROKEN_EMU128 0
#endif
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ferrule::ethos_u::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using D32 = hn::CappedTag<int32_t, kLanes>;
using Pairs = hn::Repartition<int16_t, D32>;
using D64 = hn::Repartition<int64_t, D32>;
constexpr int kStep = hn::MaxLanes(D32());

// Flipping the top bit turns signed bytes into unsigned ones that are 128 greater.
template <typename T>
void Widen(const uint8_t* from, const Grid& grid, bool is_signed, int32_t zero_point, T* to) {
  const hn::CappedTag<T, kLanes> wide;
  const hn::Rebind<uint8_t, decltype(wide)> bytes;
  const auto step = static_cast<int64_t>(hn::Lanes(wide));
  const uint8_t flip = is_signed ? 128 : 0;
  const auto offset = static_cast<T>(zero_point + flip);
  const Grid g = grid;
  for (int64_t run = 0; run < g.runs; ++run, from += g.stored_stride, to += g.value_stride) {
    int64_t i = 0;
    for (; i + step <= g.length; i += step) {
      const auto flipped = hn::Xor(hn::LoadU(bytes, from + i), hn::Set(bytes, flip));
      hn::StoreU(hn::Sub(hn::PromoteTo(wide, flipped), hn::Set(wide, offset)), wide, to + i);
    }
    for (; i < g.length; ++i) to[i] = static_cast<T>((from[i] ^ flip) - offset);
  }
}

template <int kMost>
HWY_INLINE int64_t NarrowVectors(const int32_t* from, int64_t i, int64_t length, uint8_t* to) {
  const hn::CappedTag<int32_t, kMost> wide;
  const hn::Rebind<uint8_t, decltype(wide)> bytes;
  for (const auto step = static_cast<int64_t>(hn::Lanes(wide)); i + step <= length; i += step) {
    hn::StoreU(hn::DemoteTo(bytes, hn::And(hn::LoadU(wide, from + i), hn::Set(wide, 255))), bytes,
               to + i);
  }
  return i;
}

void Narrow(const int32_t* from, const Grid& grid, uint8_t* to) {
  const Grid g = grid;
  for (int64_t run = 0; run < g.runs; ++run, from += g.value_stride, to += g.stored_stride) {
    int64_t i =
        NarrowVectors<kLanes / 2>(from, NarrowVectors<kLanes>(from, 0, g.length, to), g.length, to);
    for (; i < g.length; ++i) to[i] = static_cast<uint8_t>(from[i]);
  }
}

// Several pixels at once share each load of the weights.
template <int kPixels>
HWY_INLINE void ConvolvePixels(const Windows& windows, size_t pixel, const int16_t* weights,
                               int64_t run_pairs, int32_t* sums, int64_t stride) {
  hn::Vec<D32> low[kPixels];
  hn::Vec<D32> high[kPixels];
#pragma GCC unroll 8
  for (int p = 0; p < kPixels; ++p) low[p] = high[p] = hn::Zero(D32());
  for (const int32_t tap : windows.taps) {
    const int16_t* inputs[kPixels];
#pragma GCC unroll 8
    for (int p = 0; p < kPixels; ++p) inputs[p] = windows.input + windows.origins[pixel + p] + tap;
    for (int64_t i = 0; i < 2 * run_pairs; i += 2, weights += 2 * kLanes) {
      const auto pairs = hn::LoadU(Pairs(), weights);
#pragma GCC unroll 8
      for (int p = 0; p < kPixels; ++p) {
        int32_t pair = 0;
        std::memcpy(&pair, inputs[p] + i, sizeof(pair));
        low[p] = hn::ReorderWidenMulAccumulate(
            D32(), pairs, hn::BitCast(Pairs(), hn::Set(D32(), pair)), low[p], high[p]);
      }
    }
  }
#pragma GCC unroll 8
  for (int p = 0; p < kPixels; ++p)
    hn::StoreU(hn::RearrangeToOddPlusEven(low[p], high[p]), D32(), sums + (pixel + p) * stride);
}

void Convolve(const Windows& windows, const int16_t* weights, int64_t run_pairs, int32_t* sums,
              int64_t stride) {
  const size_t pixels = windows.origins.size();
  for (int lane = 0; lane < kLanes; lane += kStep) {
    size_t pixel = 0;
    for (; pixel + 8 <= pixels; pixel += 8)
      ConvolvePixels<8>(windows, pixel, weights + 2 * lane, run_pairs, sums + lane, stride);
    for (; pixel + 4 <= pixels; pixel += 4)
      ConvolvePixels<4>(windows, pixel, weights + 2 * lane, run_pairs, sums + lane, stride);
    for (; pixel < pixels; ++pixel)
      ConvolvePixels<1>(windows, pixel, weights + 2 * lane, run_pairs, sums + lane, stride);
  }
}

void Multiply(const int16_t* input, const int8_t* weights, int64_t pairs, int32_t* sums) {
  for (int lane = 0; lane < kLanes; lane += kStep) {
    const auto product = [&](int64_t i) HWY_ATTR {
      int32_t pair = 0;
      std::memcpy(&pair, input + 2 * i, sizeof(pair));
      const auto narrow = hn::LoadU(hn::Rebind<int8_t, Pairs>(), weights + 2 * (i * kLanes + lane));
      auto high = hn::Zero(D32());
      const auto low = hn::ReorderWidenMulAccumulate(D32(), hn::PromoteTo(Pairs(), narrow),
                                                     hn::BitCast(Pairs(), hn::Set(D32(), pair)),
                                                     hn::Zero(D32()), high);
      return hn::RearrangeToOddPlusEven(low, high);
    };
    // Separate sums, so that no addition waits for the one before.
    auto first = hn::Zero(D32());
    auto second = first;
    auto third = first;
    auto fourth = first;
    int64_t i = 0;
    for (; i + 4 <= pairs; i += 4) {
      first = hn::Add(first, product(i));
      second = hn::Add(second, product(i + 1));
      third = hn::Add(third, product(i + 2));
      fourth = hn::Add(fourth, product(i + 3));
    }
    for (; i < pairs; ++i) first = hn::Add(first, product(i));
    hn::StoreU(hn::Add(hn::Add(first, second), hn::Add(third, fourth)), D32(), sums + lane);
  }
}

// Zero-extended, each value makes a pair with a zero, so the convolution's multiply serves here.
template <int kPixels>
HWY_INLINE void DepthwisePixels(const Windows& windows, size_t pixel, int lane,
                                const int16_t* weights, int32_t* sums, int64_t stride) {
  const auto load = [](const int16_t* at) HWY_ATTR {
    return hn::BitCast(Pairs(),
                       hn::PromoteTo(D32(), hn::LoadU(hn::Rebind<uint16_t, D32>(),
                                                      reinterpret_cast<const uint16_t*>(at))));
  };
  hn::Vec<D32> low[kPixels];
  hn::Vec<D32> high[kPixels];
#pragma GCC unroll 4
  for (int p = 0; p < kPixels; ++p) low[p] = high[p] = hn::Zero(D32());
  for (const int32_t tap : windows.taps) {
    const auto factors = load(weights + lane);
    weights += kLanes;
#pragma GCC unroll 4
    for (int p = 0; p < kPixels; ++p) {
      low[p] = hn::ReorderWidenMulAccumulate(
          D32(), factors, load(windows.input + windows.origins[pixel + p] + tap + lane), low[p],
          high[p]);
    }
  }
#pragma GCC unroll 4
  for (int p = 0; p < kPixels; ++p)
    hn::StoreU(hn::RearrangeToOddPlusEven(low[p], high[p]), D32(),
               sums + (pixel + p) * stride + lane);
}

void Depthwise(const Windows& windows, const int16_t* weights, int32_t* sums, int64_t stride) {
  for (int lane = 0; lane < kLanes; lane += kStep) {
    size_t pixel = 0;
    for (; pixel + 4 <= windows.origins.size(); pixel += 4)
      DepthwisePixels<4>(windows, pixel, lane, weights, sums, stride);
    for (; pixel < windows.origins.size(); ++pixel)
      DepthwisePixels<1>(windows, pixel, lane, weights, sums, stride);
  }
}

// The caller has made sure that every result fits 32 bits.
void Rescale(const LaneScales& scales, const Clamp& clamp, int32_t* values, int64_t pixels,
             int64_t stride) {
  const auto to_even = [](hn::Vec<D32> v) HWY_ATTR {
    return hn::BitCast(D32(), hn::ShiftRight<32>(hn::BitCast(hn::RebindToUnsigned<D64>(), v)));
  };
  const auto zero_point = hn::Set(D32(), clamp.zero_point);
  const auto lowest = hn::Set(D32(), clamp.lowest);
  const auto highest = hn::Set(D32(), clamp.highest);
  for (int lane = 0; lane < kLanes; lane += kStep) {
    const auto bias = hn::LoadU(D32(), scales.bias.data() + lane);
    const auto multiplier = hn::LoadU(D32(), scales.multiplier.data() + lane);
    const auto round = [&](hn::Vec<D64> product, int at) HWY_ATTR {
      const auto rounding =
          hn::IfThenElse(hn::Lt(product, hn::Zero(D64())),
                         hn::LoadU(D64(), scales.rounding_if_negative.data() + at),
                         hn::LoadU(D64(), scales.rounding_if_positive.data() + at));
      return hn::Shr(hn::Add(product, rounding), hn::LoadU(D64(), scales.shift.data() + at));
    };
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
      int32_t* at = values + pixel * stride + lane;
      const auto sums = hn::Add(hn::LoadU(D32(), at), bias);
      const auto even = round(hn::MulEven(sums, multiplier), lane / 2);
      const auto odd = round(hn::MulEven(to_even(sums), to_even(multiplier)), (kLanes + lane) / 2);
      const auto scaled =
          hn::OddEven(hn::BitCast(D32(), hn::ShiftLeft<32>(odd)), hn::BitCast(D32(), even));
      hn::StoreU(hn::Min(hn::Max(hn::Add(scaled, zero_point), lowest), highest), D32(), at);
    }
  }
}

const InnerLoops* Loops() {
  static constexpr InnerLoops kLoops = {&Widen<int16_t>, &Widen<int32_t>, &Narrow, &Convolve,
                                        &Multiply,       &Depthwise,      &Rescale};
  return &kLoops;
}

}  // namespace ferrule::ethos_u::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#if HWY_ARCH_X86
#include <sys/platform/x86.h>
#endif

namespace ferrule::ethos_u {

// Highway's own dispatch needs its shared library, which takes 3 ms to start in every process.
// The dynamic linker has already asked the processor, so its answers are used instead.
const InnerLoops& InnerLoops::Best() {
  static const InnerLoops& best = *[] {
    using Choice = const InnerLoops* (*)();
#if HWY_ARCH_X86
    const bool sse4 =
        CPU_FEATURE_ACTIVE(SSE4_2) && CPU_FEATURE_ACTIVE(PCLMULQDQ) && CPU_FEATURE_ACTIVE(AES);
    const bool avx2 = sse4 && CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(BMI1) &&
                      CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(FMA) &&
                      CPU_FEATURE_ACTIVE(F16C);
    const bool avx3 = avx2 && CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512VL) &&
                      CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512BW);
    const std::pair<bool, Choice> choices[] = {{avx3, HWY_CHOOSE_AVX3(Loops)},
                                               {avx2, HWY_CHOOSE_AVX2(Loops)},
                                               {sse4, HWY_CHOOSE_SSE4(Loops)}};
    for (const auto& [supported, choice] : choices) {
      if (supported && choice != nullptr) return choice();
    }
#endif
    const Choice baseline = &HWY_STATIC_DISPATCH(Loops);
    return baseline();
  }();
  return best;
}

}  // namespace ferrule::ethos_u
#endif
