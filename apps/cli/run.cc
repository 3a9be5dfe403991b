// `run` and `call`: get values, call something, and deal with its results.
#include <algorithm>
#include <cstdio>

#include "common.h"
#include "ferrule/core/registry.h"
#include "ferrule/model/inspect.h"
#include "ferrule/tooling/outputs.h"

namespace ferrule::cli {
namespace {

// Made before the call, so that a bad flag is found before any time is spent.
class ResultHandler {
 public:
  ResultHandler(const Settings& settings, const Slots& slots)
      : settings_(settings),
        plan_(settings.outputs, slots, "--output"),
        expected_(ParseValues(settings.expected, slots,
                              {.flag = "--expected_output", .allow_mismatch = true})) {}

  ExitStatus Handle(const std::vector<Any>& results) const {
    Print(plan_.Deliver(results, settings_.max_elements));
    if (!settings_.expected.empty()) return Check(results);
    for (size_t i = 0; i < results.size() && settings_.outputs.empty(); ++i) {
      Print(StrCat("result[", i, "]: "));
      Print(FormatValue(results[i], settings_.max_elements));
      Print("\n");
    }
    return kSuccess;
  }

 private:
  ExitStatus Check(const std::vector<Any>& results) const {
    if (expected_.size() != results.size()) {
      Print(StrCat("[FAILED] expected ", CountOf(expected_.size(), "result"), " but got ",
                   results.size(), "\n"));
      return kDiffers;
    }
    ExitStatus status = kSuccess;
    for (size_t i = 0; i < results.size(); ++i) {
      const Comparison comparison =
          CompareValues(expected_[i].value, results[i], settings_.tolerance);
      if (comparison.matches()) continue;
      Print(StrCat("[FAILED] result[", i, "]: ", comparison.difference, "\n  expected:\n",
                   FormatValue(expected_[i].value, settings_.max_elements), "\n  actual:\n",
                   FormatValue(results[i], settings_.max_elements), "\n"));
      status = kDiffers;
    }
    if (status == kSuccess) Print("[SUCCESS] all results match their expected values\n");
    return status;
  }

  const Settings& settings_;
  OutputPlan plan_;
  std::vector<ParsedValue> expected_;
};

ExitStatus RunModel(const Model& model, const Settings& settings) {
  const Slots slots = Slots::ForOutputs(model, settings.float_outputs);
  const ResultHandler handler(settings, slots);
  std::vector<NDArray> inputs;
  for (const ParsedValue& input :
       ParseValues(settings.inputs, Slots::ForInputs(model), {.flag = "--input"})) {
    inputs.push_back(input.value);
  }
  if (!settings.float_outputs ||
      !std::ranges::all_of(model.outputs(), &TensorInfoNode::is_fixed, &TensorInfo::get)) {
    const Array<NDArray> results = model.CreateExecutor().Run(inputs);
    return handler.Handle({results.begin(), results.end()});
  }
  std::vector<NDArray> outputs;
  outputs.reserve(slots.items.size());
  for (const Slots::Slot& slot : slots.items)
    outputs.push_back(NDArray::Empty(slot.tensor->shape(), slot.tensor->dtype()));
  model.CreateExecutor().Run(inputs, outputs);
  return handler.Handle({outputs.begin(), outputs.end()});
}

// The results are what the function returns, if anything, and then each `&` argument.
ExitStatus CallFunction(const PackedFunc& function, const Settings& settings,
                        const std::string& flag) {
  const ResultHandler handler(settings, {});
  const std::vector<ParsedValue> values =
      ParseValues(settings.inputs, Slots::ForArguments(function), {.flag = flag});
  std::vector<AnyView> arguments;
  std::vector<Any> results;
  for (const ParsedValue& value : values) {
    arguments.push_back(value.value);
    if (value.written_by_callee) results.push_back(value.value);
  }
  const Any returned = function.CallPacked({arguments.data(), arguments.size()});
  if (!returned.is_none()) results.insert(results.begin(), returned);
  if (results.empty() && std::any_of(arguments.begin(), arguments.end(),
                                     [](const AnyView& value) { return value.Is<NDArray>(); })) {
    std::fputs(
        "ferrule: the function returned nothing; put & before a tensor that it writes, as in "
        "&3xf32\n",
        stderr);
  }
  return handler.Handle(results);
}

// As in IREE, a library with a single function needs no --function.
std::optional<std::string> OnlyFunctionOf(const std::string& path) try {
  const ModelDescription description = Inspect(path);
  if (description.format != "kernel-library" || description.modules.front().functions.size() != 1)
    return std::nullopt;
  return description.modules.front().functions[0].str();
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

ExitStatus RunCommand(const Settings& settings) {
  // IREE's tools name the model with --module.
  std::span<const std::string> libraries = settings.modules;
  if (settings.path.empty() && libraries.empty())
    Throw(kValueError, "MODEL is required; see ferrule run --help");
  const std::string& path = settings.path.empty() ? libraries.back() : settings.path;
  const std::vector<Module> loaded =
      LoadModules(libraries.first(libraries.size() - (settings.path.empty() ? 1 : 0)));

  const auto call = [&](const std::string& name) {
    return CallFunction(Module::LoadFromFile(path).RequireFunction(name), settings, "--input");
  };
  // IREE's users call the whole model "main".
  if (!settings.function.empty() &&
      (settings.function != "main" || Inspect(path, settings.model).format == "kernel-library")) {
    return call(settings.function);
  }
  std::optional<Model> model;
  try {
    model = Model::Load(path, settings.model);
  } catch (const Error&) {
    const std::optional<std::string> only = OnlyFunctionOf(path);
    if (!only) throw;
    return call(*only);
  }
  return RunModel(*model, settings);
}

ExitStatus CallCommand(const Settings& settings) {
  const std::vector<Module> loaded = LoadModules(settings.modules);
  if (settings.function.empty()) {
    for (const String& name : Registry::ListNames()) Print(Escape(name) + "\n");
    return kSuccess;
  }
  PackedFunc function = Registry::Find(settings.function);
  for (const Module& module : loaded) {
    if (!function) function = module.GetFunction(settings.function, true);
  }
  return CallFunction(function ? function : Registry::Require(settings.function), settings,
                      "argument");
}

}  // namespace ferrule::cli
