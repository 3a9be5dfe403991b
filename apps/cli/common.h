// What several commands share: loading, and output for people.
#ifndef FERRULE_APPS_CLI_COMMON_H_
#define FERRULE_APPS_CLI_COMMON_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands.h"

namespace ferrule::cli {

std::vector<Module> LoadModules(std::span<const std::string> paths);

// The inputs that were given, and seeded random ones for the rest.
std::vector<NDArray> InputsOrRandom(const Model& model, const Settings& settings);

void Print(std::string_view text);
void WriteFile(const std::string& path, std::string_view content);

// Rows in aligned columns, with control characters escaped.
void PrintTable(const std::vector<std::vector<std::string>>& rows, std::string_view indent = "");

std::string FormatNumber(double number);
std::string FormatSeconds(double seconds);
std::string FormatBytes(uint64_t bytes);

// `options`, showing progress under `label` if standard error is a terminal.
TimingOptions WithProgress(TimingOptions options, const std::string& label);
void ClearProgress();

}  // namespace ferrule::cli

#endif  // FERRULE_APPS_CLI_COMMON_H_
