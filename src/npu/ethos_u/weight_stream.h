#ifndef FERRULE_NPU_ETHOS_U_WEIGHT_STREAM_H_
#define FERRULE_NPU_ETHOS_U_WEIGHT_STREAM_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace ferrule::ethos_u {

// The first `count` values of a compressed weight stream. Throws if it is malformed or too short.
std::vector<int16_t> DecodeWeightStream(std::string_view stream, size_t count);

}  // namespace ferrule::ethos_u

#endif  // FERRULE_NPU_ETHOS_U_WEIGHT_STREAM_H_
