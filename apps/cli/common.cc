#include "common.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>

#include "ferrule/tooling/values.h"
#include "module/atomic_file.h"

namespace ferrule::cli {

std::vector<Module> LoadModules(std::span<const std::string> paths) {
  std::vector<Module> modules;
  for (const std::string& path : paths) modules.push_back(Module::LoadFromFile(path));
  return modules;
}

std::vector<NDArray> InputsOrRandom(const Model& model, const Settings& settings) {
  const Slots slots = Slots::ForInputs(model);
  std::vector<NDArray> inputs;
  for (const ParsedValue& parsed :
       ParseValues(settings.inputs, slots, {.flag = "--input", .allow_missing = true})) {
    const TensorInfo& info = slots.items[inputs.size()].tensor;
    if (!parsed.given && !info->is_fixed()) {
      Throw(kValueError, "the input ", Quote(info->name()), " is ", info->TypeText(),
            ", so it cannot be made up; give it with --input");
    }
    inputs.push_back(parsed.given ? parsed.value.As<NDArray>()
                                  : RandomTensor(info->shape(), info->dtype(),
                                                 (settings.seed << 20) + inputs.size()));
  }
  return inputs;
}

void Print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void WriteFile(const std::string& path, std::string_view content) {
  AtomicFile file(path);
  file.Write(content);
  file.Commit();
}

void PrintTable(const std::vector<std::vector<std::string>>& rows, std::string_view indent) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], Escape(row[i]).size());
  }
  for (const auto& row : rows) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Escape(row[i]);
      line += cell;
      if (i + 1 < row.size()) line.append(widths[i] + 2 - cell.size(), ' ');
    }
    Print(line.erase(line.find_last_not_of(' ') + 1) + "\n");
  }
}

std::string FormatNumber(double number) {
  std::array<char, 32> text{};
  const bool whole = number >= 999.5 && number < 1e15;
  return {text.data(), std::to_chars(text.begin(), text.end(), number,
                                     whole ? std::chars_format::fixed : std::chars_format::general,
                                     whole ? 0 : 3)
                           .ptr};
}

std::string FormatSeconds(double seconds) {
  if (seconds >= 1) return FormatNumber(seconds) + " s";
  if (seconds >= 1e-3) return FormatNumber(seconds * 1e3) + " ms";
  return seconds >= 1e-6 ? FormatNumber(seconds * 1e6) + " us"
                         : FormatNumber(seconds * 1e9) + " ns";
}

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return StrCat(bytes, " B");
  auto amount = static_cast<double>(bytes) / 1024;
  for (const char* unit : {" KiB", " MiB"}) {
    if (amount < 1024) return FormatNumber(amount) + unit;
    amount /= 1024;
  }
  return FormatNumber(amount) + " GiB";
}

TimingOptions WithProgress(TimingOptions options, const std::string& label) {
  if (isatty(STDERR_FILENO) != 0) {
    options.progress = [label](double done) {
      std::fprintf(stderr, "\r\x1b[K%s: %d%%", label.c_str(), static_cast<int>(100 * done));
    };
    options.progress(0);
  }
  return options;
}

void ClearProgress() {
  if (isatty(STDERR_FILENO) != 0) std::fputs("\r\x1b[K", stderr);
}

}  // namespace ferrule::cli
