// model_bench load RUNTIME FOLDER: loads and runs once, and prints the times and the peak memory.
// model_bench run RUNTIME FOLDER [BENCHMARK FLAGS]: times warm runs; RUNTIME may be "direct".
#include <benchmark/benchmark.h>

#include <cstdio>

#include "deployment.h"
#include "direct_calls.h"
#include "ferrule/tooling/timing.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  benchmark::Initialize(&argc, argv);
  if (argc != 4) return 2;
  const std::string runtime = argv[2];
  const std::string folder = argv[3];
  if (argv[1] == std::string("load")) {
    const bench::Load load = bench::PrepareToLoad(runtime, folder);
    std::function<bench::Run()> bind;
    const double loading = ferrule::Seconds([&] { bind = load(); });
    const double running = ferrule::Seconds([&] { bind()(); });
    std::printf(R"({"load": %g, "load_and_run": %g, "peak": %zu})", loading, loading + running,
                ferrule::PeakResidentBytes());
    return 0;
  }
  const bench::Run run = runtime == "direct" ? bench::PrepareDirectCalls(folder + "/model.so")
                                             : bench::PrepareToLoad(runtime, folder)()();
  run();
  benchmark::RegisterBenchmark("run", [&](benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) run();
  })->UseRealTime();
  benchmark::RunSpecifiedBenchmarks();
}
