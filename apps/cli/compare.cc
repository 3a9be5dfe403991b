#include <algorithm>
#include <numeric>

#include "common.h"
#include "ferrule/memory/runtime_bundle.h"
#include "ferrule/model/inspect.h"
#include "json_output.h"

namespace ferrule::cli {
namespace {

// One of the two models, with what has been measured of it.
struct Side {
  Side(const std::string& model_path, const ModelOptions& options) : path(model_path) {
    Measure([&] { load = Seconds([&] { model = Model::Load(path, options); }); });
  }

  void Run(const std::vector<NDArray>& inputs, const TimingOptions& timing) {
    const auto run = [&] {
      Measure([&] { outputs = executor.emplace(model->CreateExecutor()).Run(inputs); });
      latency = MeasureLatency(*executor, inputs, timing);
    };
    InContext(run, [&] { return "running " + Quote(path); });
  }

  template <typename Work>
  void Measure(Work work) {
    const size_t before = ResidentBytes();
    work();
    resident += std::max(ResidentBytes(), before) - before;
  }

  const std::array<uint64_t, 3>& regions() const { return model->bundle().layout().sizes; }

  std::string path;
  std::optional<Model> model;
  std::optional<Executor> executor;  // Kept, so that the other side cannot reuse its memory.
  Array<NDArray> outputs;
  double load = 0;
  size_t resident = 0;  // What loading it and running it once added to the process.
  Latency latency;
};

// For each of B's tensors, its position among A's: by name if B has all of A's names, since a
// compiler may reorder them, and otherwise in order.
template <typename Find>
std::vector<size_t> Pair(const Array<TensorInfo>& tensors_of_a, Find find_in_b) {
  std::vector<size_t> in_order(tensors_of_a.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  std::vector<size_t> by_name(in_order.size(), SIZE_MAX);
  for (size_t a = 0; a < by_name.size(); ++a) {
    const std::optional<size_t> b = find_in_b(tensors_of_a[a]->name());
    if (!b || by_name[*b] != SIZE_MAX) return in_order;
    by_name[*b] = a;
  }
  return by_name;
}

using Differences = std::vector<std::pair<std::string, Comparison>>;

Differences CompareOutputs(const Side& a, const Side& b, const Tolerance& tolerance) {
  if (a.outputs.size() != b.outputs.size()) {
    return {
        {"outputs",
         {StrCat("A has ", a.outputs.size(), " but B has ", b.outputs.size()), 0, 0, INFINITY}}};
  }
  const Array<TensorInfo> infos = a.model->outputs();
  const bool are_listed = a.model->knows_output_count() && b.model->knows_output_count();
  const std::vector<size_t> paired = Pair(infos, [&](std::string_view name) {
    return are_listed ? b.model->FindOutput(name) : std::nullopt;
  });
  Differences differences;
  for (size_t in_b = 0; in_b < b.outputs.size(); ++in_b) {
    const size_t in_a = are_listed ? paired[in_b] : in_b;
    differences.emplace_back(are_listed ? infos[in_a]->name().str() : StrCat("output", in_a),
                             CompareValues(Any(a.outputs[in_a]), Any(b.outputs[in_b]), tolerance));
  }
  return differences;
}

Json ToJson(const Side& a, const Side& b, const Differences& differences, bool match) {
  Json outputs = Json::array();
  for (const auto& [name, comparison] : differences) {
    outputs.push_back(
        {{"name", name},
         {"match", comparison.matches()},
         {"max_abs_difference", comparison.largest_error},
         {"elements", comparison.elements},
         {"mismatches", comparison.mismatches},
         {"difference", comparison.matches() ? Json() : Json(comparison.difference)}});
  }
  const auto side_json = [](const Side& side) -> Json {
    return {{"path", side.path},
            {"load_seconds", side.load},
            {"latency_seconds", LatencyJson(side.latency)},
            {"memory", MemoryJson(side.regions())},
            {"resident_bytes", side.resident}};
  };
  return {{"match", match}, {"outputs", outputs}, {"a", side_json(a)}, {"b", side_json(b)}};
}

void PrintForPeople(const Side& a, const Side& b, const Differences& differences, bool match) {
  std::vector<std::vector<std::string>> rows = {{"", "A", "B", "B / A"}};
  const auto add = [&](const char* label, auto in_a, auto in_b, auto format) {
    rows.push_back(
        {label, format(in_a), format(in_b),
         in_a > 0 ? FormatNumber(static_cast<double>(in_b) / static_cast<double>(in_a)) : ""});
  };
  add("Load", a.load, b.load, FormatSeconds);
  add("Latency p50", a.latency.p50, b.latency.p50, FormatSeconds);
  add("Latency p99", a.latency.p99, b.latency.p99, FormatSeconds);
  add("Constants", a.regions()[0], b.regions()[0], FormatBytes);
  add("Activations", a.regions()[2], b.regions()[2], FormatBytes);
  add("Resident memory", a.resident, b.resident, FormatBytes);
  PrintTable(rows);

  rows = {{"Output", "Largest difference", "Result"}};
  for (const auto& [name, comparison] : differences) {
    rows.push_back({name, FormatNumber(comparison.largest_error),
                    comparison.matches() ? "within tolerance" : comparison.difference});
  }
  Print("\n");
  PrintTable(rows);
  Print(match ? "\n[SUCCESS] the results match\n" : "\n[FAILED] the results differ\n");
}

}  // namespace

ExitStatus CompareCommand(const Settings& settings) {
  const std::vector<Module> loaded = LoadModules(settings.modules);
  // The options are for whichever of the two takes them.
  const auto options_for = [&](const std::string& path) -> ModelOptions {
    const bool has_any = !settings.model.output_names.empty() || !settings.model.entry.empty();
    const std::string format = has_any ? Inspect(path).format : "";
    if (format == "tvm-relax") return {.entry = settings.model.entry};
    return format == "glow" ? settings.model : ModelOptions();
  };
  Side a(settings.path, options_for(settings.path));
  Side b(settings.other_path, options_for(settings.other_path));
  const std::vector<NDArray> inputs = InputsOrRandom(*a.model, settings);
  if (inputs.size() != b.model->inputs().size()) {
    Throw(kValueError, Quote(a.path), " has ", CountOf(inputs.size(), "input"), " but ",
          Quote(b.path), " has ", b.model->inputs().size());
  }
  std::vector<NDArray> inputs_of_b;
  for (const size_t i :
       Pair(a.model->inputs(), [&](std::string_view name) { return b.model->FindInput(name); })) {
    inputs_of_b.push_back(inputs[i]);
  }
  a.Run(inputs, WithProgress(settings.timing, "A"));
  b.Run(inputs_of_b, WithProgress(settings.timing, "B"));
  ClearProgress();

  const Differences differences = CompareOutputs(a, b, settings.tolerance);
  const bool match = std::all_of(differences.begin(), differences.end(),
                                 [](const auto& item) { return item.second.matches(); });
  settings.json ? Print(FormatJson(ToJson(a, b, differences, match)))
                : PrintForPeople(a, b, differences, match);
  return match ? kSuccess : kDiffers;
}

}  // namespace ferrule::cli
