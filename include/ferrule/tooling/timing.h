#ifndef FERRULE_TOOLING_TIMING_H_
#define FERRULE_TOOLING_TIMING_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "ferrule/model/model.h"

namespace ferrule {

// All times here are in seconds.
struct TimingOptions {
  double duration = 1;  // For each measurement.
  uint64_t runs = 0;    // If set, it takes the place of the duration.
  // Told the fraction done, a few times a second and never inside a timed run.
  std::function<void(double)> progress;
};

// Each figure includes one reading of the clock.
struct Latency {
  uint64_t runs = 0;
  double mean = 0;
  double min = 0;
  double p50 = 0;
  double p90 = 0;
  double p99 = 0;
  double max = 0;
};

struct KernelTotal {
  std::string name;
  uint64_t calls_per_run = 0;
  double time_per_run = 0;
};

struct ModelProfile {
  std::vector<KernelTotal> totals;  // The slowest first.
  std::vector<KernelTime> trace;    // Every call of the first few runs.
};

FERRULE_API double Seconds(const std::function<void()>& work);

FERRULE_API Latency MeasureLatency(Executor& executor, const Arguments& inputs,
                                   const TimingOptions& options);

// Runs per second in all, with one thread for each of `executors`.
FERRULE_API double MeasureThroughput(const Model& model, const Arguments& inputs, int executors,
                                     const TimingOptions& options);

FERRULE_API ModelProfile MeasureKernels(Executor& executor, const Arguments& inputs,
                                        const TimingOptions& options);

// The process's resident memory in bytes: the most there has been, and what there is now.
FERRULE_API size_t PeakResidentBytes();
FERRULE_API size_t ResidentBytes();

}  // namespace ferrule

#endif  // FERRULE_TOOLING_TIMING_H_
