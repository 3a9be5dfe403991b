#ifndef FERRULE_NPU_ETHOS_U_OPERATION_DECODER_H_
#define FERRULE_NPU_ETHOS_U_OPERATION_DECODER_H_

#include <map>
#include <memory>
#include <tuple>

#include "npu/ethos_u/memory_map.h"
#include "npu/ethos_u/operation.h"
#include "npu/ethos_u/payload.h"
#include "npu/ethos_u/registers.h"

namespace ferrule::ethos_u {

// Turns the registers' present values into a checked operation.
class OperationDecoder {
 public:
  OperationDecoder(const Payload& payload, const Registers& registers, MemoryMap& memory)
      : payload_(payload), registers_(registers), memory_(memory) {}

  std::unique_ptr<Operation> Window(WindowSpec::Kind kind);
  std::unique_ptr<Operation> Elementwise(ElementwiseSpec::Kind kind);

  // An address or a stride, which may be negative.
  int64_t Address(int index) const;

 private:
  int Get(int index) const { return registers_.shorts[index]; }
  Scale ScaleIn(Long index) const;
  void Spend(int64_t elements);

  FeatureMap Map(const MapRegisters& where, int64_t height, int64_t width, int64_t depth);
  FeatureMap InputMap(const MapRegisters& where, int64_t height, int64_t width, int64_t depth);
  OutputStage Output();
  void ReadActivation(OutputStage& output);
  void NoteWritten(const FeatureMap& map);
  Axis WindowAxis(bool vertical, bool may_dilate) const;
  std::vector<Scale> ChannelScales(int depth);
  void ReadFilter(WindowSpec& spec);
  void ScaleOperands(ElementwiseSpec& spec) const;

  const Payload& payload_;
  const Registers& registers_;
  MemoryMap& memory_;
  // The stripes of one layer use the same weights.
  std::map<std::tuple<const char*, const char*, FilterShape>,
           std::shared_ptr<const std::vector<int16_t>>>
      filters_;
  int64_t spent_ = 0;
};

}  // namespace ferrule::ethos_u

#endif  // FERRULE_NPU_ETHOS_U_OPERATION_DECODER_H_
