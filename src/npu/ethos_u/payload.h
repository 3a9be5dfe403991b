#ifndef FERRULE_NPU_ETHOS_U_PAYLOAD_H_
#define FERRULE_NPU_ETHOS_U_PAYLOAD_H_

#include <cstddef>
#include <string_view>

#include "ferrule/core/string.h"

namespace ferrule::ethos_u {

// The segments are the NPU's regions, by number.
enum Segment : int { kConstants, kScratch, kFastScratch, kInputs, kOutputs };

// The driver payload, COP1 or COP2: what the stream was compiled for, and the stream.
struct Payload {
  static Payload Parse(std::string_view bytes);

  Bytes commands;
  bool is_u65 = false;
  int cores = 1;
  int micro_block_depth = 8;  // Output channels that the weight stream groups together.
  int shared_ram_bytes = 0;   // Of one core.
  bool separate_io = false;   // Inputs and outputs have regions of their own.
};

}  // namespace ferrule::ethos_u

#endif  // FERRULE_NPU_ETHOS_U_PAYLOAD_H_
