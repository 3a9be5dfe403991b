#include <CLI/CLI.hpp>
#include <algorithm>
#include <limits>
#include <utility>

#include "commands.h"
#include "core/parse_number.h"
#include "core/strings.h"
#include "ferrule/device/thread_pool.h"
#include "ferrule/tooling/flags.h"
#include "help_text.h"

namespace ferrule::cli {
namespace {

// Each occurrence takes exactly one value, as it was typed.
CLI::Option* AddFlag(CLI::App& app, const std::string& name, const std::string& value_name,
                     const std::string& help, const std::function<void(const std::string&)>& use) {
  const auto use_all = [use](const CLI::results_t& values) {
    std::for_each(values.begin(), values.end(), use);
    return true;
  };
  return app.add_option(name, use_all, help)
      ->option_text(value_name)
      ->allow_extra_args(false)
      ->take_all();
}

void AddList(CLI::App& app, const std::string& name, const std::string& value_name,
             const std::string& help, std::vector<std::string>& list) {
  AddFlag(app, name, value_name, help,
          [&list](const std::string& value) { list.push_back(value); });
}

void AddNames(CLI::App& app, const std::string& name, const std::string& help,
              std::vector<std::string>& list) {
  AddFlag(app, name, "A,B", help, [&list](const std::string& names) {
    for (const std::string& item : CLI::detail::split(names, ',')) list.emplace_back(Trim(item));
  });
}

void AddText(CLI::App& app, const std::string& name, const std::string& value_name,
             const std::string& help, std::string& text) {
  AddFlag(app, name, value_name, help, [&text](const std::string& value) { text = value; });
}

// CLI11's own conversion would read 010 as octal and -1 as a huge number.
template <typename T, typename Target>
void AddNumber(CLI::App& app, const std::string& name, const std::string& help, Target& target,
               T least = 0, T most = std::numeric_limits<T>::max()) {
  AddFlag(app, name, std::is_integral_v<T> ? "N" : "X", help,
          [&target, name, least, most](const std::string& text) {
            const std::optional<T> parsed = ParseNumber<T>(Trim(text));
            const T number = parsed.value_or(0);
            if (!parsed || !(number >= least && number <= most)) {
              Throw(kValueError, name, ": ", Quote(text), " is not a ",
                    std::is_integral_v<T> ? "whole number" : "number", " from ",
                    static_cast<int64_t>(least),
                    most == std::numeric_limits<T>::max()
                        ? " up"
                        : StrCat(" to ", static_cast<int64_t>(most)));
            }
            target = number;
          });
}

void AddThreadsFlag(CLI::App& app, Settings& settings) {
  AddNumber<int>(app, "--threads", "Threads for parallel kernels (default: the CPUs available)",
                 settings.threads, 0, kMaxThreads);
}

void AddRuntimeFlags(CLI::App& app, Settings& settings) {
  AddList(app, "--module", "LIBRARY", "Load this library first; repeatable", settings.modules);
  AddThreadsFlag(app, settings);
}

void AddModelFlags(CLI::App& app, Settings& settings) {
  AddRuntimeFlags(app, settings);
  AddNames(app, "--output-names", "Glow: the placeholders that are outputs",
           settings.model.output_names);
  AddText(app, "--entry", "NAME", "Glow and Relax: the function to run, if there are several",
          settings.model.entry);
}

// A value can be megabytes of text, which CLI11 would copy several times. So these flags' values
// are taken out beforehand, and CLI11 only checks that the command has the flag.
void TakeValues(std::vector<std::string>& words, Settings& settings) {
  for (size_t i = 0; i + 1 < words.size() && words[i] != "--"; ++i) {
    auto* list = words[i] == "--input"             ? &settings.inputs
                 : words[i] == "--expected-output" ? &settings.expected
                                                   : nullptr;
    if (list != nullptr) list->push_back(std::exchange(words[++i], "VALUE"));
  }
}

void AddValueFlag(CLI::App& app, const std::string& name, const std::string& help) {
  AddFlag(app, name, "VALUE", help, [](const std::string&) {});
}

void AddInputFlag(CLI::App& app) { AddValueFlag(app, "--input", "An input; repeatable"); }

void AddToleranceFlags(CLI::App& app, Tolerance& tolerance) {
  AddNumber<double>(app, "--expected-f16-threshold", "Absolute tolerance (default 1e-3)",
                    tolerance.f16_threshold);
  AddNumber<double>(app, "--expected-bf16-threshold", "Absolute tolerance (default 1e-2)",
                    tolerance.bf16_threshold);
  AddNumber<double>(app, "--expected-f32-threshold", "Absolute tolerance (default 1e-4)",
                    tolerance.f32_threshold);
  AddNumber<double>(app, "--expected-f64-threshold", "Absolute tolerance (default 1e-4)",
                    tolerance.f64_threshold);
  AddNumber<double>(app, "--expected-rtol", "Relative tolerance, added to those (default 1e-5)",
                    tolerance.relative);
  AddFlag(app, "--equality-mode", "MODE", "approximate (default), or exact to compare bytes",
          [&tolerance](const std::string& mode) {
            tolerance.exact = EqualsIgnoringCase(mode, "exact");
            if (!tolerance.exact && !EqualsIgnoringCase(mode, "approximate")) {
              Throw(kValueError, "--equality-mode: ", Quote(mode),
                    " is neither approximate nor exact");
            }
          });
}

void AddResultFlags(CLI::App& app, Settings& settings) {
  AddList(app, "--output", "TARGET",
          "For each result: @FILE, +FILE to append, - to print, or empty", settings.outputs);
  AddValueFlag(app, "--expected-output", "For each result: what it should be, or (ignored)");
  AddNumber<size_t>(app, "--output-max-element-count",
                    "Elements printed of each result (default 1024)", settings.max_elements);
  AddToleranceFlags(app, settings.tolerance);
}

void AddTimingFlags(CLI::App& app, Settings& settings) {
  AddModelFlags(app, settings);
  AddInputFlag(app);
  AddNumber<uint64_t>(app, "--seed", "For the random inputs (default 0)", settings.seed);
  AddNumber<double>(app, "--duration", "Seconds for each measurement (default 1)",
                    settings.timing.duration);
  AddNumber<uint64_t>(app, "--runs", "Runs for each measurement, in place of a duration",
                      settings.timing.runs, 1);
}

// `call` takes its values from what CLI11 leaves over, so that -5, -inf and [1] stay as they were
// typed. For any other command, a leftover is an error.
void TakeLeftovers(const CLI::App& app, Command command, Settings& settings) {
  std::vector<std::string> words;
  for (const CLI::App* subcommand : app.get_subcommands()) words = subcommand->remaining();
  const size_t before_separator = words.size();  // What follows a "--" is left to the parent.
  for (const std::string& word : app.remaining()) words.push_back(word);
  for (size_t i = 0; i < words.size(); ++i) {
    const bool is_flag =
        words[i].starts_with("--") && (i < before_separator || command != &CallCommand);
    if (is_flag || command != &CallCommand) {
      Throw(kValueError,
            is_flag              ? "unknown flag "
            : command == nullptr ? "unknown command "
                                 : "unexpected argument ",
            Quote(words[i]), "; see --help");
    }
  }
  if (words.empty()) return;
  settings.function = words.front();
  settings.inputs.assign(words.begin() + 1, words.end());
}

}  // namespace

Command ParseCommandLine(const std::vector<std::string>& arguments, Settings* settings) {
  CLI::App app("Runs, inspects, checks and times ahead-of-time compiled ML models.", "ferrule");
  app.set_version_flag("--version", "ferrule " FERRULE_VERSION);
  app.footer(kMainHelp);
  app.require_subcommand(0, 1)->allow_extras();
  app.get_formatter()->column_width(34);
  AddThreadsFlag(app, *settings);
  Command chosen = nullptr;
  const auto add_command = [&](const char* name, const char* summary, const char* help,
                               Command command) -> CLI::App& {
    return *app.add_subcommand(name, summary)->footer(help)->callback([&chosen, command] {
      chosen = command;
    });
  };
  const auto add_json = [&](CLI::App& command) {
    command.add_flag("--json", settings->json, "Print JSON for scripts");
  };

  CLI::App& run =
      add_command("run", "Run a model, or one function of a library", kRunHelp, &RunCommand);
  run.add_option("MODEL", settings->path, "If left out, the last --module");
  AddInputFlag(run);
  AddText(run, "--function", "NAME", "Call this function of the library", settings->function);
  run.add_flag("--float-outputs", settings->float_outputs, "Give quantised results as float32");
  AddResultFlags(run, *settings);
  AddModelFlags(run, *settings);

  CLI::App& inspect = add_command("inspect", "Describe a model, and say whether it can run here",
                                  kInspectHelp, &InspectCommand);
  inspect.add_option("MODEL", settings->path)->required();
  add_json(inspect);
  AddModelFlags(inspect, *settings);

  CLI::App& call = add_command("call", "Call a global function (call NAME VALUE...), or list them",
                               kCallHelp, &CallCommand);

  AddRuntimeFlags(call, *settings);
  AddResultFlags(call, *settings);

  CLI::App& bench =
      add_command("bench", "Measure a model's speed and memory", kBenchHelp, &BenchCommand);
  bench.add_option("MODEL", settings->path)->required();
  add_json(bench);
  bench.add_flag("--profile", settings->profile, "Also time each kernel");
  AddText(bench, "--trace", "FILE", "Profile, and write a trace that Perfetto opens",
          settings->trace_path);
  AddNumber<int>(bench, "--executors", "Executors at once, for throughput (default: the threads)",
                 settings->executors, 1, kMaxThreads);
  AddTimingFlags(bench, *settings);

  CLI::App& compare = add_command("compare", "Run two builds of a model on the same inputs",
                                  kCompareHelp, &CompareCommand);
  compare.add_option("A", settings->path, "The model that sets the expected results")->required();
  compare.add_option("B", settings->other_path)->required();
  add_json(compare);
  AddTimingFlags(compare, *settings);
  AddToleranceFlags(compare, settings->tolerance);

  CLI::App& pack =
      add_command("pack", "Save a model or library as one .frl file", kPackHelp, &PackCommand);
  pack.add_option("MODEL", settings->path)->required();
  pack.add_option("-o,--output", settings->output_path, "The package to write")
      ->option_text("FILE")
      ->required();
  AddNames(pack, "--cpu-features", "What the code needs; loading refuses a machine without them",
           settings->package.cpu_features);
  AddModelFlags(pack, *settings);

  CLI::App& plan =
      add_command("plan", "Find offsets for buffers with lifetimes", kPlanHelp, &PlanCommand);
  plan.add_option("BUFFERS", settings->path, "A CSV file")->required();
  AddText(plan, "-o,--output", "FILE", "Where the plan goes (default: standard output)",
          settings->output_path);
  AddNumber<uint64_t>(plan, "--capacity", "Search exactly for a plan within this many bytes",
                      settings->planning.capacity);
  AddNumber<double>(plan, "--time-budget",
                    "Seconds to search: for the capacity (default 60), or else for the lowest plan",
                    settings->planning.time_budget);

  const std::vector<std::string> switches = {"--help", "--version", "--json", "--profile",
                                             "--float-outputs"};
  std::vector<std::string> reversed = NormalizeFlags(arguments, switches);
  TakeValues(reversed, *settings);
  std::reverse(reversed.begin(), reversed.end());
  try {
    app.parse(reversed);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    Throw(kValueError, error.what(), "; see --help");
  }
  TakeLeftovers(app, chosen, *settings);
  if (chosen == nullptr) Throw(kValueError, "a command is needed\n\n", app.help());
  return chosen;
}

}  // namespace ferrule::cli
