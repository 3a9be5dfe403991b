#ifndef FERRULE_APPS_CLI_JSON_OUTPUT_H_
#define FERRULE_APPS_CLI_JSON_OUTPUT_H_

#include <array>
#include <nlohmann/json.hpp>
#include <string>

#include "ferrule/tooling/timing.h"

namespace ferrule::cli {

using Json = nlohmann::ordered_json;

// Names come from files, and need not be UTF-8.
inline std::string FormatJson(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

inline Json LatencyJson(const Latency& latency) {
  return {{"runs", latency.runs}, {"mean", latency.mean}, {"min", latency.min},
          {"p50", latency.p50},   {"p90", latency.p90},   {"p99", latency.p99},
          {"max", latency.max}};
}

inline Json MemoryJson(const std::array<uint64_t, 3>& sizes) {
  return {{"constants", sizes[0]}, {"placeholders", sizes[1]}, {"activations", sizes[2]}};
}

}  // namespace ferrule::cli

#endif  // FERRULE_APPS_CLI_JSON_OUTPUT_H_
