#include "ferrule/tooling/timing.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <future>
#include <map>
#include <random>

namespace ferrule {
namespace {

using Clock = std::chrono::steady_clock;

double InSeconds(Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

// Repeats `run` for as long as `options` say, at least once, and tells `record` each time taken.
template <typename Run, typename Record>
uint64_t Repeat(const TimingOptions& options, Run run, Record record) {
  constexpr auto kProgressInterval = std::chrono::milliseconds(200);
  const Clock::time_point start = Clock::now();
  Clock::time_point reported = start;
  for (uint64_t runs = 1;; ++runs) {
    const Clock::time_point before = Clock::now();
    run();
    const Clock::time_point after = Clock::now();
    record(InSeconds(after - before));
    const double done = options.runs > 0
                            ? static_cast<double>(runs) / static_cast<double>(options.runs)
                            : InSeconds(after - start) / options.duration;
    if (!(done < 1)) return runs;
    if (options.progress && after - reported > kProgressInterval) {
      options.progress(done);
      reported = after;
    }
  }
}

size_t StatusBytes(std::string_view key) {
  std::ifstream status("/proc/self/status");
  size_t kibibytes = 0;
  for (std::string word; status >> word && !(word == key && status >> kibibytes);) {
  }
  return kibibytes * 1024;
}

}  // namespace

double Seconds(const std::function<void()>& work) {
  const Clock::time_point start = Clock::now();
  work();
  return InSeconds(Clock::now() - start);
}

Latency MeasureLatency(Executor& executor, const Arguments& inputs, const TimingOptions& options) {
  // A uniform sample of bounded size, so that measuring does not show in the peak memory.
  constexpr size_t kMostSamples = 1 << 16;
  std::vector<float> samples;
  samples.reserve(kMostSamples);
  std::mt19937_64 random(0);
  Latency latency{.min = INFINITY};
  Repeat(
      options, [&] { executor.Run(inputs); },
      [&](double seconds) {
        latency.mean += seconds;
        latency.min = std::min(latency.min, seconds);
        latency.max = std::max(latency.max, seconds);
        if (++latency.runs <= kMostSamples) {
          samples.push_back(static_cast<float>(seconds));
        } else if (const uint64_t place = random() % latency.runs; place < kMostSamples) {
          samples[place] = static_cast<float>(seconds);
        }
      });
  latency.mean /= static_cast<double>(latency.runs);
  std::sort(samples.begin(), samples.end());
  const auto percentile = [&](size_t percent) {
    return std::clamp<double>(samples[(samples.size() * percent + 99) / 100 - 1], latency.min,
                              latency.max);
  };
  latency.p50 = percentile(50);
  latency.p90 = percentile(90);
  latency.p99 = percentile(99);
  return latency;
}

double MeasureThroughput(const Model& model, const Arguments& inputs, int executors,
                         const TimingOptions& options) {
  std::vector<Executor> warm;
  for (int i = 0; i < executors; ++i) warm.emplace_back(model.CreateExecutor()).Run(inputs);
  const TimingOptions quiet = {options.duration, options.runs};
  uint64_t runs = 0;
  const double seconds = Seconds([&] {
    std::vector<std::future<uint64_t>> counts;
    for (Executor& executor : warm) {
      const TimingOptions* own = counts.empty() ? &options : &quiet;
      counts.push_back(std::async(std::launch::async, [&, own] {
        return Repeat(*own, [&] { executor.Run(inputs); }, [](double) {});
      }));
    }
    for (auto& count : counts) runs += count.get();
  });
  return static_cast<double>(runs) / seconds;
}

ModelProfile MeasureKernels(Executor& executor, const Arguments& inputs,
                            const TimingOptions& options) {
  constexpr int kTracedRuns = 10;
  ModelProfile profile;
  std::map<std::string, KernelTotal> totals;
  int traced = 0;
  const uint64_t runs = Repeat(
      options,
      [&] {
        const std::vector<KernelTime> calls = executor.Profile(inputs);
        for (const KernelTime& call : calls) {
          KernelTotal& total = totals[call.name];
          ++total.calls_per_run;
          total.time_per_run += InSeconds(call.duration);
        }
        if (traced == kTracedRuns) return;
        ++traced;
        profile.trace.insert(profile.trace.end(), calls.begin(), calls.end());
      },
      [](double) {});
  for (const auto& [name, total] : totals) {
    profile.totals.push_back(
        {name, total.calls_per_run / runs, total.time_per_run / static_cast<double>(runs)});
  }
  std::sort(
      profile.totals.begin(), profile.totals.end(),
      [](const KernelTotal& a, const KernelTotal& b) { return a.time_per_run > b.time_per_run; });
  return profile;
}

size_t PeakResidentBytes() { return StatusBytes("VmHWM:"); }
size_t ResidentBytes() { return StatusBytes("VmRSS:"); }

}  // namespace ferrule
