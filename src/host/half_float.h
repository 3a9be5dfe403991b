// The conversions that code from LLVM 14 and older imports on a CPU without float16 instructions.
#ifndef FERRULE_HOST_HALF_FLOAT_H_
#define FERRULE_HOST_HALF_FLOAT_H_

#include <cstdint>

#include "ferrule/core/export.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

FERRULE_API float __gnu_h2f_ieee(uint16_t half);
FERRULE_API uint16_t __gnu_f2h_ieee(float value);

#if defined(__x86_64__)
// Older LLVM expects the result in an integer register, and newer compilers in a vector one. A
// struct like this is returned in both, so it suits every caller in the process.
struct HalfInBothRegisters {
  uint64_t integer;
  double vector;
};
FERRULE_API HalfInBothRegisters __truncdfhf2(double value);
#endif
}
// NOLINTEND(bugprone-reserved-identifier)

#endif  // FERRULE_HOST_HALF_FLOAT_H_
