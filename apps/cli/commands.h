// The commands, and the settings that the command line fills in for them.
#ifndef FERRULE_APPS_CLI_COMMANDS_H_
#define FERRULE_APPS_CLI_COMMANDS_H_

#include <optional>
#include <string>
#include <vector>

#include "ferrule/memory/planner.h"
#include "ferrule/model/model.h"
#include "ferrule/tooling/comparison.h"
#include "ferrule/tooling/timing.h"

namespace ferrule::cli {

enum ExitStatus : uint8_t { kSuccess = 0, kDiffers = 1, kFailure = 2 };

struct Settings {
  std::string path;
  std::string other_path;
  ModelOptions model;
  std::vector<std::string> modules;
  std::optional<int> threads;

  std::string function;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> expected;
  bool float_outputs = false;
  size_t max_elements = 1024;
  Tolerance tolerance;

  uint64_t seed = 0;
  TimingOptions timing;
  std::optional<int> executors;
  bool profile = false;
  std::string trace_path;

  PlanOptions planning;
  std::string output_path;

  PackageOptions package;
  bool json = false;
};

using Command = ExitStatus (*)(const Settings&);

// Fills in `settings`. Null if there is nothing left to do, as after --help.
Command ParseCommandLine(const std::vector<std::string>& arguments, Settings* settings);

ExitStatus RunCommand(const Settings& settings);
ExitStatus CallCommand(const Settings& settings);
ExitStatus InspectCommand(const Settings& settings);
ExitStatus BenchCommand(const Settings& settings);
ExitStatus CompareCommand(const Settings& settings);
ExitStatus PackCommand(const Settings& settings);
ExitStatus PlanCommand(const Settings& settings);

}  // namespace ferrule::cli

#endif  // FERRULE_APPS_CLI_COMMANDS_H_
