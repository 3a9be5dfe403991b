#include "host/half_float.h"

#include "core/small_float.h"

float __gnu_h2f_ieee(uint16_t half) { return static_cast<float>(ferrule::kFloat16.Decode(half)); }

uint16_t __gnu_f2h_ieee(float value) {
  return static_cast<uint16_t>(ferrule::kFloat16.Encode(value));
}

#if defined(__x86_64__)
HalfInBothRegisters __truncdfhf2(double value) {
  const uint64_t half = ferrule::kFloat16.Encode(value);
  return {half, std::bit_cast<double>(half)};
}
#endif
