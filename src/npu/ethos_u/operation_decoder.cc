#include "npu/ethos_u/operation_decoder.h"

#include <algorithm>
#include <cstring>

#include "ferrule/core/error.h"

namespace ferrule::ethos_u {
namespace {

// Strides of 0 let a few bytes describe any amount of work.
constexpr int64_t kMaxElements = int64_t{1} << 27;
constexpr int64_t kMaxMultiplies = int64_t{1} << 36;
constexpr int64_t kMaxPreparedElements = int64_t{1} << 29;

int Bits(int value, int first, int count) { return value >> first & ((1 << count) - 1); }

void CheckSize(std::initializer_list<int64_t> factors, int64_t limit, std::string_view what) {
  __int128_t product = 1;
  for (const int64_t factor : factors) product = std::min<__int128_t>(product * factor, INT64_MAX);
  if (product > limit) Throw(kValueError, "the operation is past the limit of ", limit, " ", what);
}

template <typename Enum>
Enum CheckedEnum(int value, Enum last, std::string_view what) {
  if (value > static_cast<int>(last)) Throw(kValueError, "unknown ", what, " ", value);
  return static_cast<Enum>(value);
}

int32_t Extend(int bits, bool is_signed) { return is_signed ? static_cast<int16_t>(bits) : bits; }

}  // namespace

int64_t OperationDecoder::Address(int index) const {
  const Registers::Pair pair = registers_.longs[index];
  if (!payload_.is_u65) return static_cast<int32_t>(pair.word);
  return int64_t{static_cast<int8_t>(pair.parameter)} * (int64_t{1} << 32) + pair.word;
}

Scale OperationDecoder::ScaleIn(Long index) const {
  return {0, registers_.longs[index].word, registers_.longs[index].parameter & 63};
}

void OperationDecoder::Spend(int64_t elements) {
  spent_ += elements;
  if (spent_ > kMaxPreparedElements)
    Throw(kValueError, "the stream is past the limit of ", kMaxPreparedElements,
          " weights, channels and pixels");
}

FeatureMap OperationDecoder::Map(const MapRegisters& where, int64_t height, int64_t width,
                                 int64_t depth) {
  CheckSize({height, width, depth}, kMaxElements, "elements");
  Spend(height);
  const int precision = Get(where.precision);
  const int width_code = Bits(precision, where.block == kOutput.block ? 1 : 2, 2);
  if (width_code > 2) Throw(kNotImplementedError, "64-bit feature maps are unsupported");
  FeatureMap map = {Get(0x10F + where.block),  static_cast<int>(height), static_cast<int>(width),
                    static_cast<int>(depth),   1 << width_code,          Bits(precision, 0, 1) != 0,
                    Bits(precision, 6, 1) != 0};
  map.zero_point = Extend(Get(where.zero_point), map.is_signed);
  for (int tile = 0; tile < 4; ++tile) map.bases[tile] = Address(where.block + tile);
  map.left_width = Get(0x10A + where.block) + 1;
  map.top_heights = {Get(0x10B + where.block) + 1, Get(0x10C + where.block) + 1};
  map.stride_x = map.bricks ? 16 * map.bytes : Address(where.block + 4);
  map.stride_y = Address(where.block + 5);
  map.stride_c = Address(where.block + 6);
  return map;
}

FeatureMap OperationDecoder::InputMap(const MapRegisters& where, int64_t height, int64_t width,
                                      int64_t depth) {
  FeatureMap map = Map(where, height, width, depth);
  if (map.size() == 0) return map;
  for (const ByteRange& range : map.Extents()) memory_.NoteRead(map.segment, range);
  return map;
}

void OperationDecoder::NoteWritten(const FeatureMap& map) {
  for (const ByteRange& range : map.Extents()) memory_.NoteWrite(map.segment, range);
}

OutputStage OperationDecoder::Output() {
  OutputStage output = {
      Map(kOutput, Get(kOutputHeight) + 1, Get(kOutputWidth) + 1, Get(kOutputDepth) + 1),
      CheckedEnum(Bits(Get(kOutputPrecision), 14, 2), Rounding::kHalfUp, "rounding mode")};
  const FeatureMap& map = output.map;
  CheckSize({map.height, map.width, AlignUp(map.depth, kLanes)}, kMaxElements, "elements");
  // The activation register can force the range of another type: 2 is uint8, 3 int8 and 5 int16.
  const int forced = Bits(Get(kActivation), 12, 3);
  output.signed_index = forced != 0 ? forced % 2 != 0 : map.is_signed;
  if (map.bytes == 4 && forced == 0) {
    output.clamp = {0, INT32_MIN, INT32_MAX};
  } else {
    output.clamp = {map.zero_point,
                    static_cast<int32_t>(std::max<int64_t>(
                        Extend(Get(kActivationMin), output.signed_index), map.lowest())),
                    static_cast<int32_t>(std::min<int64_t>(
                        Extend(Get(kActivationMax), output.signed_index), map.highest()))};
  }
  ReadActivation(output);
  return output;
}

void OperationDecoder::ReadActivation(OutputStage& output) {
  constexpr int kTanh = 3;
  constexpr int kSigmoid = 4;
  constexpr int kFirstTable = 16;
  const int function = Bits(Get(kActivation), 0, 5);
  if (function >= kFirstTable) {
    // Tables lie in slots of 256 bytes in the last 2 KiB of shared RAM.
    output.function = OutputStage::Function::kTable;
    output.table = memory_.Constants(
        MemoryMap::kSharedRam, payload_.shared_ram_bytes - 2048 + 256 * (function - kFirstTable),
        output.map.bytes == 2 ? 2048 : 256 * output.map.bytes);
  } else if ((function == kTanh || function == kSigmoid) && output.map.bytes == 2) {
    output.function =
        function == kTanh ? OutputStage::Function::kTanh : OutputStage::Function::kSigmoid;
  } else if (function != 0) {
    Throw(kNotImplementedError, "activation function ", function, " is unsupported for ",
          8 * output.map.bytes, "-bit outputs");
  }
}

Axis OperationDecoder::WindowAxis(bool vertical, bool may_dilate) const {
  const int bits = Get(kKernelStride);
  const int dilation = may_dilate ? 1 + Bits(bits, vertical ? 4 : 3, 1) : 1;
  return {Get(vertical ? kKernelHeight : kKernelWidth) / dilation + 1, dilation,
          1 + Bits(bits, vertical ? 1 : 0, 1) + 2 * Bits(bits, vertical ? 9 : 6, 3),
          Get(vertical ? kPadTop : kPadLeft), Get(vertical ? kPadBottom : kPadRight)};
}

// Each channel's record is a 40-bit bias, a 32-bit multiplier and a 6-bit shift.
std::vector<Scale> OperationDecoder::ChannelScales(int depth) {
  constexpr int kRecord = 10;
  std::vector<Scale> scales(depth);
  for (int core = 0; core < payload_.cores; ++core) {
    const int count = (depth + payload_.cores - 1 - core) / payload_.cores;
    const std::string_view records = memory_.Constants(
        Get(kScaleRegion), Address(kScaleBase + core * kSecondCore), int64_t{count} * kRecord);
    for (int i = 0; i < count; ++i) {
      uint64_t bias = 0;
      uint32_t multiplier = 0;
      std::memcpy(&bias, records.data() + i * kRecord, 5);
      std::memcpy(&multiplier, records.data() + i * kRecord + 5, 4);
      scales[i * payload_.cores + core] = {static_cast<int64_t>(bias << 24) >> 24, multiplier,
                                           records[i * kRecord + 9] & 63};
    }
  }
  return scales;
}

void OperationDecoder::ReadFilter(WindowSpec& spec) {
  const bool depthwise = spec.kind == WindowSpec::Kind::kDepthwise;
  if (spec.input.bytes == 4) Throw(kValueError, "a convolution cannot take 32-bit inputs");
  spec.shape = {depthwise,
                !depthwise && Bits(Get(kKernelStride), 2, 1) != 0,
                spec.input.bytes == 2,
                spec.y.taps,
                spec.x.taps,
                spec.y.dilation,
                spec.x.dilation,
                spec.input.depth,
                spec.output.map.depth,
                Get(kBlockDepth) + 1,
                payload_.micro_block_depth,
                payload_.cores};
  // The stream pads its blocks, so this bounds its length too.
  CheckSize({spec.y.taps, spec.x.taps, depthwise ? 1 : AlignUp(spec.input.depth, 8),
             AlignUp(spec.output.map.depth, kLanes)},
            kMaxElements, "weights");
  std::array<std::string_view, 2> streams;
  for (int core = 0; core < payload_.cores; ++core) {
    streams[core] = memory_.Constants(Get(kWeightRegion), Address(kWeightBase + core * kSecondCore),
                                      registers_.longs[kWeightLength + core * kSecondCore].word);
  }
  auto& filter = filters_[{streams[0].data(), streams[1].data(), spec.shape}];
  if (!filter) {
    Spend(spec.shape.size());
    filter = std::make_shared<std::vector<int16_t>>(DecodeFilter(spec.shape, streams));
  }
  // An operation with one pixel may keep a narrower copy of its own.
  if (spec.output.map.size() == spec.output.map.depth) Spend(spec.shape.size());
  spec.filter = filter;
}

std::unique_ptr<Operation> OperationDecoder::Window(WindowSpec::Kind kind) {
  using Kind = WindowSpec::Kind;
  const bool has_filter = kind == Kind::kConvolution || kind == Kind::kDepthwise;
  const bool mixes_channels = kind == Kind::kConvolution || kind == Kind::kSumOfChannels;
  WindowSpec spec = {kind,
                     CheckedEnum(Get(kUpscale), WindowSpec::Upscale::kZeros, "upscaling mode"),
                     WindowAxis(true, has_filter),
                     WindowAxis(false, has_filter),
                     {},
                     Output()};
  const FeatureMap& out = spec.output.map;
  const int depth = mixes_channels ? Get(kInputDepth) + 1 : out.depth;
  CheckSize({spec.y.Padded(out.height), spec.x.Padded(out.width), depth}, kMaxElements, "elements");
  CheckSize({out.size(), spec.y.taps, spec.x.taps, mixes_channels ? depth : 1}, kMaxMultiplies,
            "multiplications");
  Spend(int64_t{out.height} * out.width + int64_t{spec.y.taps} * spec.x.taps * kLanes +
        int64_t{out.depth} * 32);

  // The input's size is in no register: it is what the windows cover, less the padding.
  const auto extent = [&](const Axis& axis, int outputs) {
    const int64_t covered = std::max<int64_t>(0, axis.Padded(outputs) - axis.before - axis.after);
    return spec.upscale == WindowSpec::Upscale::kNone ? covered : (covered + 1) / 2;
  };
  const int64_t height = extent(spec.y, out.height);
  const int64_t width = extent(spec.x, out.width);
  const bool is_all_padding = height == 0 || width == 0;
  spec.input = InputMap(kInput, is_all_padding ? 0 : height, is_all_padding ? 0 : width, depth);
  if (is_all_padding) spec.upscale = WindowSpec::Upscale::kNone;
  if (has_filter) ReadFilter(spec);

  if (kind == Kind::kMax || (kind == Kind::kAverage && spec.is_padded())) {
    spec.scales.resize(out.depth);
  } else if (Bits(Get(kOutputPrecision), 8, 1) != 0) {
    spec.scales.assign(out.depth, ScaleIn(kOutputScale));
  } else {
    spec.scales = ChannelScales(out.depth);
  }
  NoteWritten(out);
  return MakeWindowOperation(std::move(spec));
}

// Either both operands get a 16-bit factor, or one gets a full scale and the other a fixed shift.
void OperationDecoder::ScaleOperands(ElementwiseSpec& spec) const {
  const int mode = Bits(Get(kInputPrecision), 8, 2);
  if (mode == 0) {
    spec.a.scale.multiplier = ScaleIn(kOperandAScale).multiplier & 0xFFFF;
    spec.b.scale.multiplier = ScaleIn(kOperandBScale).multiplier & 0xFFFF;
    return;
  }
  const int headroom = spec.a.map.bytes == 1 ? 20 : 15;
  Scale& scaled = mode == 1 ? spec.a.scale : spec.b.scale;
  scaled = ScaleIn(kOperandAScale);
  scaled.first_rounding_bit = 31 - headroom;
  (mode == 1 ? spec.b : spec.a).scale.multiplier = 1 << (headroom - 1);
}

std::unique_ptr<Operation> OperationDecoder::Elementwise(ElementwiseSpec::Kind kind) {
  using Kind = ElementwiseSpec::Kind;
  ElementwiseSpec spec = {kind, {}, {}, ScaleIn(kOutputScale), Output()};
  const FeatureMap& out = spec.output.map;
  spec.a.map = InputMap(kInput, out.height, out.width, out.depth);
  if (kind != Kind::kLeakyRelu && kind != Kind::kAbs && kind != Kind::kCountZeros) {
    const auto flag = [&](int bit) { return Bits(Get(kBroadcast), bit, 1) != 0; };
    spec.b.map = InputMap(kInput2,
                          flag(7)   ? 0
                          : flag(0) ? 1
                                    : out.height,
                          flag(1) ? 1 : out.width, flag(2) ? 1 : out.depth);
    if (flag(7))
      spec.b.constant = Extend(Get(kScalar), spec.b.map.is_signed) -
                        (spec.b.map.bytes == 4 ? 0 : spec.b.map.zero_point);
    if (flag(6)) std::swap(spec.a, spec.b);
  }
  if (kind == Kind::kAdd || kind == Kind::kSub) ScaleOperands(spec);
  if (kind == Kind::kMul && spec.a.map.bytes == 4) spec.scale.multiplier = 1;
  NoteWritten(out);
  return MakeElementwiseOperation(spec);
}

}  // namespace ferrule::ethos_u
