#ifndef FERRULE_APPS_BENCH_DIRECT_CALLS_H_
#define FERRULE_APPS_BENCH_DIRECT_CALLS_H_

#include <string>

#include "deployment.h"

namespace bench {

// The floor for any executor: a graph model's kernels called through bare pointers, on buffers
// laid out by the graph's storage ids.
Run PrepareDirectCalls(const std::string& library_path);

}  // namespace bench

#endif  // FERRULE_APPS_BENCH_DIRECT_CALLS_H_
