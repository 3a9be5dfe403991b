#ifndef FERRULE_EXECUTOR_TIMED_CALLS_H_
#define FERRULE_EXECUTOR_TIMED_CALLS_H_

#include <chrono>
#include <string_view>
#include <vector>

#include "ferrule/executor/executor.h"
#include "host/call_list.h"

namespace ferrule {

// Runs `call`; with a `profile`, records its time under `name`.
template <typename Call>
void TimeInto(std::vector<KernelTime>* profile, std::string_view name, Call call) {
  if (profile == nullptr) return call();
  const auto start = std::chrono::steady_clock::now();
  call();
  const auto duration = std::chrono::steady_clock::now() - start;
  profile->push_back({std::string(name), start, duration});
}

inline void RunCalls(CallList& calls, std::vector<KernelTime>* profile) {
  if (profile == nullptr) return calls.Run(0, calls.size());
  for (size_t i = 0; i < calls.size(); ++i)
    TimeInto(profile, calls.name(i), [&] { calls.Run(i, i + 1); });
}

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_TIMED_CALLS_H_
