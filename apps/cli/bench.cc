#include "common.h"
#include "ferrule/device/thread_pool.h"
#include "json_output.h"

namespace ferrule::cli {
namespace {

struct Report {
  double load = 0;
  double first_run = 0;  // Making the executor included.
  Latency latency;
  size_t peak_memory = 0;  // With one executor.
  int executors = 0;
  double throughput = 0;
  std::optional<ModelProfile> profile;
};

Report Measure(const Settings& settings) {
  Report report;
  std::optional<Model> model;
  report.load = Seconds([&] { model = Model::Load(settings.path, settings.model); });
  const std::vector<NDArray> inputs = InputsOrRandom(*model, settings);
  std::optional<Executor> executor;
  report.first_run = Seconds([&] { executor.emplace(model->CreateExecutor()).Run(inputs); });
  report.latency = MeasureLatency(*executor, inputs, WithProgress(settings.timing, "latency"));
  report.peak_memory = PeakResidentBytes();
  report.executors = settings.executors.value_or(NumThreads());
  report.throughput = MeasureThroughput(*model, inputs, report.executors,
                                        WithProgress(settings.timing, "throughput"));
  if (settings.profile || !settings.trace_path.empty()) {
    report.profile = MeasureKernels(*executor, inputs, WithProgress(settings.timing, "kernels"));
  }
  ClearProgress();
  return report;
}

// Chrome's trace event format, in microseconds.
Json TraceJson(const std::vector<KernelTime>& calls) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  Json events = Json::array();
  for (const KernelTime& call : calls) {
    events.push_back({{"name", call.name},
                      {"cat", "kernel"},
                      {"ph", "X"},
                      {"ts", Microseconds(call.start - calls.front().start).count()},
                      {"dur", Microseconds(call.duration).count()},
                      {"pid", 1},
                      {"tid", 1}});
  }
  return {{"traceEvents", events}, {"displayTimeUnit", "ns"}};
}

Json ToJson(const Report& report) {
  Json json = {
      {"threads", NumThreads()},
      {"load_seconds", report.load},
      {"first_run_seconds", report.first_run},
      {"latency_seconds", LatencyJson(report.latency)},
      {"throughput", {{"executors", report.executors}, {"runs_per_second", report.throughput}}},
      {"peak_memory_bytes", report.peak_memory}};
  if (!report.profile) return json;
  Json& kernels = json["kernels"] = Json::array();
  for (const KernelTotal& kernel : report.profile->totals) {
    kernels.push_back({{"name", kernel.name},
                       {"calls_per_run", kernel.calls_per_run},
                       {"seconds_per_run", kernel.time_per_run}});
  }
  return json;
}

void PrintForPeople(const Report& report) {
  const Latency& latency = report.latency;
  PrintTable(
      {{"Threads", StrCat(NumThreads())},
       {"Load", FormatSeconds(report.load)},
       {"First run", FormatSeconds(report.first_run)},
       {"Latency",
        StrCat("p50 ", FormatSeconds(latency.p50), ", p90 ", FormatSeconds(latency.p90), ", p99 ",
               FormatSeconds(latency.p99), " (min ", FormatSeconds(latency.min), ", max ",
               FormatSeconds(latency.max), ", ", CountOf(latency.runs, "run"), ")")},
       {"Throughput", StrCat(FormatNumber(report.throughput), " runs/s with ",
                             CountOf(report.executors, "executor"))},
       {"Peak memory", FormatBytes(report.peak_memory)}});
  if (!report.profile) return;
  double total = 0;
  for (const KernelTotal& kernel : report.profile->totals) total += kernel.time_per_run;
  std::vector<std::vector<std::string>> rows = {{"Time per run", "Share", "Calls", "Kernel"}};
  for (const KernelTotal& kernel : report.profile->totals) {
    rows.push_back({FormatSeconds(kernel.time_per_run),
                    FormatNumber(std::round(1000 * kernel.time_per_run / total) / 10) + "%",
                    StrCat(kernel.calls_per_run), kernel.name});
  }
  Print("\n");
  PrintTable(rows);
}

}  // namespace

ExitStatus BenchCommand(const Settings& settings) {
  const std::vector<Module> loaded = LoadModules(settings.modules);
  const Report report = Measure(settings);
  settings.json ? Print(FormatJson(ToJson(report))) : PrintForPeople(report);
  if (report.profile && !settings.trace_path.empty())
    WriteFile(settings.trace_path, FormatJson(TraceJson(report.profile->trace), -1));
  return kSuccess;
}

}  // namespace ferrule::cli
