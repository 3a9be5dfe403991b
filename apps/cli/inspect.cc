#include "ferrule/model/inspect.h"

#include "common.h"
#include "ferrule/tooling/tensor_text.h"
#include "json_output.h"

namespace ferrule::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

// People get the start of a long list; JSON has all of it.
constexpr size_t kMostListed = 12;

Json TensorJson(std::string_view name, DataType dtype, ShapeView shape) {
  return {
      {"name", name}, {"dtype", dtype.name()}, {"shape", std::vector(shape.begin(), shape.end())}};
}

Json TensorsJson(const Array<TensorInfo>& tensors) {
  Json list = Json::array();
  for (const TensorInfo& tensor : tensors) {
    Json& item = list.emplace_back(TensorJson(tensor->name(), tensor->dtype(), tensor->shape()));
    if (!tensor->has_dtype()) item["dtype"] = "unknown";
    for (size_t axis = 0; axis < tensor->shape().size(); ++axis) {
      if (tensor->shape()[axis] >= 0) continue;
      const std::string name =
          tensor->dimension_names().empty() ? "" : tensor->dimension_names()[axis].str();
      item["shape"][axis] = name.empty() ? "unknown" : name;
    }
    if (!tensor->has_rank()) item["shape"] = "unknown";
    item["quantization"] =
        tensor->quantized() ? Json{{"scale", tensor->scale()}, {"zero_point", tensor->zero_point()}}
                            : Json();
  }
  return list;
}

Json ToJson(const ModelDescription& description) {
  Json weights = Json::array();
  for (const auto& weight : description.weights)
    weights.push_back(TensorJson(weight.name, weight.dtype, weight.shape));
  Json modules = Json::array();
  for (const auto& module : description.modules) {
    modules.push_back(
        {{"type_key", module.type_key},
         {"functions", std::vector<std::string>(module.functions.begin(), module.functions.end())},
         {"imports", module.imports}});
  }
  return {{"format", description.format},
          {"container", description.container},
          {"architecture", description.architecture},
          {"runnable", description.obstacle.empty()},
          {"reason", description.obstacle.empty() ? Json() : Json(description.obstacle)},
          {"inputs", TensorsJson(description.inputs)},
          {"outputs", TensorsJson(description.outputs)},
          {"weights", weights},
          {"memory", description.memory ? MemoryJson(*description.memory) : Json()},
          {"modules", modules}};
}

void PrintSection(std::string_view title, const Rows& rows) {
  if (rows.empty()) return;
  Print(StrCat("\n", title, "\n"));
  PrintTable(rows, "  ");
}

void Shorten(Rows& rows) {
  if (rows.size() <= kMostListed + 1) return;
  rows[kMostListed] = {StrCat("and ", rows.size() - kMostListed, " more; --json lists them")};
  rows.resize(kMostListed + 1);
}

std::vector<std::string> TensorRow(std::string_view name, DataType dtype, ShapeView shape) {
  return {std::string(name), dtype.name(), ToString(shape), FormatTensorType(dtype, shape)};
}

Rows TensorRows(const Array<TensorInfo>& tensors) {
  Rows rows;
  for (const TensorInfo& tensor : tensors) {
    auto& row = rows.emplace_back(std::vector{tensor->name().str(), tensor->DataTypeText(),
                                              tensor->ShapeText(), FormatTensorType(tensor)});
    if (tensor->quantized())
      row.push_back(
          StrCat("scale ", Json(tensor->scale()).dump(), ", zero point ", tensor->zero_point()));
  }
  return rows;
}

void PrintModule(const ModelDescription& description, size_t index, const std::string& indent,
                 std::vector<bool>& shown) {
  const auto& module = description.modules[index];
  Print(StrCat(indent, Escape(module.type_key), shown[index] ? " (as above)\n" : "\n"));
  if (shown[index]) return;
  shown[index] = true;
  Rows functions;
  for (const String& name : module.functions) functions.push_back({name.str() + "()"});
  if (description.memory) Shorten(functions);
  PrintTable(functions, indent + "  - ");
  for (const size_t imported : module.imports)
    PrintModule(description, imported, indent + "  ", shown);
}

void PrintForPeople(const ModelDescription& description) {
  PrintTable(
      {{"Format", description.format +
                      (description.container.empty() ? "" : " (" + description.container + ")")},
       {"Architecture", description.architecture.empty() ? "unknown" : description.architecture},
       {"Runs here", description.obstacle.empty() ? "yes" : "no: " + description.obstacle}});
  PrintSection("Inputs", TensorRows(description.inputs));
  PrintSection("Outputs", TensorRows(description.outputs));
  Rows weights;
  for (const auto& weight : description.weights)
    weights.push_back(TensorRow(weight.name, weight.dtype, weight.shape));
  Shorten(weights);
  PrintSection("Weights", weights);
  if (const auto& sizes = description.memory) {
    PrintSection("Memory", {{"constants", FormatBytes((*sizes)[0]), "shared by all executors"},
                            {"placeholders", FormatBytes((*sizes)[1]), "inputs and outputs"},
                            {"activations", FormatBytes((*sizes)[2]), "for each executor"}});
  }
  if (description.modules.empty()) return;
  Print("\nModules\n");
  std::vector<bool> shown(description.modules.size());
  PrintModule(description, 0, "  ", shown);
}

}  // namespace

ExitStatus InspectCommand(const Settings& settings) {
  const std::vector<Module> loaded = LoadModules(settings.modules);
  const ModelDescription description = Inspect(settings.path, settings.model);
  settings.json ? Print(FormatJson(ToJson(description))) : PrintForPeople(description);
  return kSuccess;
}

}  // namespace ferrule::cli
