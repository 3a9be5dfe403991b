#ifndef FERRULE_NPU_ETHOS_U_OPERATION_H_
#define FERRULE_NPU_ETHOS_U_OPERATION_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "npu/ethos_u/output_stage.h"

namespace ferrule::ethos_u {

// One decoded command. Everything about it has been checked, so running it cannot fail.
class Operation {
 public:
  virtual ~Operation() = default;

  virtual size_t scratch_bytes() const = 0;
  virtual void Run(Memory memory, void* scratch) const = 0;
};

// One axis of a sliding window, in upscaled pixels.
struct Axis {
  int taps = 1;
  int dilation = 1;
  int stride = 1;
  int before = 0;  // Padding.
  int after = 0;

  int64_t Padded(int outputs) const {
    return int64_t{outputs - 1} * stride + int64_t{taps - 1} * dilation + 1;
  }
};

struct WindowSpec {
  enum class Kind : uint8_t { kConvolution, kDepthwise, kMax, kAverage, kSumOfChannels };
  enum class Upscale : uint8_t { kNone, kNearest, kZeros };

  bool is_padded() const { return y.before + y.after + x.before + x.after > 0; }

  Kind kind;
  Upscale upscale;
  Axis y;
  Axis x;
  FeatureMap input;
  OutputStage output;
  std::vector<Scale> scales;  // One for each output channel.
  FilterShape shape;
  std::shared_ptr<const std::vector<int16_t>> filter;
};

std::unique_ptr<Operation> MakeWindowOperation(WindowSpec spec);

struct ElementwiseSpec {
  enum class Kind : uint8_t {
    kMul,
    kAdd,
    kSub,
    kMin,
    kMax,
    kLeakyRelu,
    kAbs,
    kCountZeros,
    kShiftRight,
    kShiftLeft
  };

  struct Operand {
    FeatureMap map;  // An extent of 1 is broadcast; with a size of 0 the operand is `constant`.
    int32_t constant = 0;
    Scale scale;  // For addition and subtraction.
  };

  Kind kind;
  Operand a;
  Operand b;
  Scale scale;
  OutputStage output;
};

std::unique_ptr<Operation> MakeElementwiseOperation(const ElementwiseSpec& spec);

}  // namespace ferrule::ethos_u

#endif  // FERRULE_NPU_ETHOS_U_OPERATION_H_
