// The NPU's registers, by the opcodes that set them.
#ifndef FERRULE_NPU_ETHOS_U_REGISTERS_H_
#define FERRULE_NPU_ETHOS_U_REGISTERS_H_

#include <array>
#include <cstdint>

namespace ferrule::ethos_u {

// Set by a command's 16-bit parameter.
enum Short : uint16_t {
  kPadTop = 0x100,
  kPadLeft = 0x101,
  kPadRight = 0x102,
  kPadBottom = 0x103,
  kInputDepth = 0x104,
  kUpscale = 0x107,
  kOutputWidth = 0x111,
  kOutputHeight = 0x112,
  kOutputDepth = 0x113,
  kBlockDepth = 0x117,
  kKernelWidth = 0x120,
  kKernelHeight = 0x121,
  kKernelStride = 0x122,
  kActivation = 0x125,
  kActivationMin = 0x126,
  kActivationMax = 0x127,
  kWeightRegion = 0x128,
  kScaleRegion = 0x129,
  kDmaSourceRegion = 0x130,
  kDmaTargetRegion = 0x131,
  kBroadcast = 0x180,
  kScalar = 0x181,

  kInputPrecision = 0x105,
  kOutputPrecision = 0x114,
  kInput2Precision = 0x185,
  kInputZeroPoint = 0x109,
  kOutputZeroPoint = 0x118,
  kInput2ZeroPoint = 0x189,
};

// Set by a command with a second word.
enum Long : uint16_t {
  kWeightBase = 0x20,
  kWeightLength = 0x21,
  kScaleBase = 0x22,
  kScaleLength = 0x23,
  kOutputScale = 0x24,
  kOperandAScale = 0x25,
  kOperandBScale = 0x26,
  kDmaSource = 0x30,
  kDmaTarget = 0x31,
  kDmaLength = 0x32,
  kSecondCore = 0x70,  // Added to the first four.
};

// Where one feature map's registers are.
struct MapRegisters {
  int block;  // The long ones start here, and the short ones 0x100 higher.
  Short precision;
  Short zero_point;
};

inline constexpr MapRegisters kInput = {0x00, kInputPrecision, kInputZeroPoint};
inline constexpr MapRegisters kOutput = {0x10, kOutputPrecision, kOutputZeroPoint};
inline constexpr MapRegisters kInput2 = {0x80, kInput2Precision, kInput2ZeroPoint};

struct Registers {
  struct Pair {
    uint32_t word;
    uint16_t parameter;
  };

  std::array<uint16_t, 1024> shorts{};
  std::array<Pair, 1024> longs{};
};

}  // namespace ferrule::ethos_u

#endif  // FERRULE_NPU_ETHOS_U_REGISTERS_H_
