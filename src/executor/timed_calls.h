#ifndef FERRULE_EXECUTOR_TIMED_CALLS_H_
#define FERRULE_EXECUTOR_TIMED_CALLS_H_

#include <chrono>
#include <vector>

#include "ferrule/executor/executor.h"
#include "host/call_list.h"

namespace ferrule {

// Makes all the calls; with a `profile`, times each one.
inline void RunCalls(CallList& calls, std::vector<KernelTime>* profile) {
  if (profile == nullptr) return calls.Run(0, calls.size());
  for (size_t call = 0; call < calls.size(); ++call) {
    const auto start = std::chrono::steady_clock::now();
    calls.Run(call, call + 1);
    const auto duration = std::chrono::steady_clock::now() - start;
    profile->push_back({std::string(calls.name(call)), start, duration});
  }
}

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_TIMED_CALLS_H_
