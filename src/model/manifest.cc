#include "model/manifest.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/parse_number.h"
#include "executor/graph/json.h"
#include "executor/program.h"
#include "model/open_model.h"
#include "model/pipeline.h"

namespace ferrule {
namespace {

namespace fs = std::filesystem;

constexpr size_t kUnfed = SIZE_MAX;

// Links are followed first, so that none can lead out either.
std::string PathInside(const FileSource& source, const std::string& folder, std::string_view name) {
  const fs::path root = source.Resolve(folder);
  const fs::path path = source.Resolve(root / name);
  const fs::path inside = path.lexically_relative(root);
  if (root.empty() || inside.empty() || *inside.begin() == "..") {
    Throw(kValueError, "the model path ", Quote(name), " leaves the package");
  }
  if (HasManifest(source, path))
    Throw(kValueError, "the model ", Quote(name),
          " is a package itself; list its models here instead");
  return path;
}

class ManifestReader {
 public:
  void AddModel(const Module& model) {
    const ObjectPtr<Program> program = RequireProgram(model);
    Pipeline::Stage& stage = pipeline_.stages.emplace_back(
        Pipeline::Stage{std::vector(program->inputs().required().size(), kUnfed), {}});
    for (const Port& port : program->outputs().all()) stage.outputs.push_back(AddValue(port));
    programs_.push_back(program);
  }

  Pipeline Connect(const JsonValue& root) {
    const bool is_single = programs_.size() == 1;
    if (is_single && !root.Find("pkg-inputs")) {
      for (size_t i = 0; i < pipeline_.stages[0].inputs.size(); ++i) FeedFromCaller({0, i});
    } else {
      for (const JsonValue& port : root["pkg-inputs"].Map(std::identity()))
        FeedFromCaller(ReadPort(port, true));
    }
    if (const std::optional<JsonValue> edges = root.Find("model-connect")) {
      for (const JsonValue& edge : edges->Map(std::identity())) AddEdge(edge);
    }
    pipeline_.outputs = is_single && !root.Find("pkg-outputs")
                            ? pipeline_.stages[0].outputs
                            : root["pkg-outputs"].Map([&](const JsonValue& port) {
                                return ValueAt(ReadPort(port, false));
                              });
    for (size_t model = 0; model < programs_.size(); ++model) {
      const std::vector<size_t>& inputs = pipeline_.stages[model].inputs;
      const auto unfed = std::find(inputs.begin(), inputs.end(), kUnfed);
      if (unfed != inputs.end())
        Throw(kValueError, "nothing feeds the input ", model, ":0:", unfed - inputs.begin());
    }
    return std::move(pipeline_);
  }

 private:
  struct Endpoint {
    size_t model;
    size_t index;
  };

  size_t AddValue(const Port& port) {
    if (!port.info->is_fixed())
      Throw(kNotImplementedError, "it has ", port.Describe(),
            ", but a pipeline needs fixed types and shapes");
    pipeline_.values.push_back({std::string(port.name),
                                port.dtype,
                                {port.shape.begin(), port.shape.end()},
                                port.quantization});
    return pipeline_.values.size() - 1;
  }

  size_t ValueAt(Endpoint output) const {
    return pipeline_.stages[output.model].outputs[output.index];
  }

  Endpoint ReadPort(const JsonValue& json, bool is_input) const {
    const std::string_view text = json.AsString();
    const size_t first = text.find(':');
    const size_t last = text.rfind(':');
    const auto model = ParseNumber<size_t>(Trim(text.substr(0, first)));
    const auto index = ParseNumber<size_t>(Trim(text.substr(last + 1)));
    if (first == last || !model || !index ||
        Trim(text.substr(first + 1, last - first - 1)) != "0") {
      Throw(kValueError, "the port ", Quote(text), " is not of the form MODEL:0:INDEX");
    }
    if (*model >= programs_.size() ||
        *index >= (is_input ? pipeline_.stages[*model].inputs : pipeline_.stages[*model].outputs)
                      .size()) {
      Throw(kValueError, "there is no ", is_input ? "input " : "output ", Quote(text));
    }
    return {*model, *index};
  }

  void Feed(Endpoint input, size_t value) {
    if (std::exchange(pipeline_.stages[input.model].inputs[input.index], value) != kUnfed) {
      Throw(kValueError, "the input ", input.model, ":0:", input.index, " is fed twice");
    }
  }

  void FeedFromCaller(Endpoint input) {
    const Ports& ports = programs_[input.model]->inputs();
    Feed(input, pipeline_.inputs.emplace_back(AddValue(ports[ports.required()[input.index]])));
  }

  void AddEdge(const JsonValue& edge) {
    const Endpoint from = ReadPort(edge["from"], false);
    for (const Endpoint to :
         edge["to"].Map([&](const JsonValue& port) { return ReadPort(port, true); })) {
      if (to.model <= from.model)
        Throw(kValueError, "an edge must run to a later model, but one runs from model ",
              from.model, " to ", to.model);
      Feed(to, ValueAt(from));
    }
  }

  Pipeline pipeline_;
  std::vector<ObjectPtr<Program>> programs_;
};

}  // namespace

bool HasManifest(const FileSource& source, const std::string& folder) {
  return source.IsFile(fs::path(folder) / "metadata/MANIFEST");
}

Module LoadManifest(const FileSource& source, const std::string& folder,
                    const std::function<Module(const std::string&)>& open) {
  const auto load = [&] {
    const JsonDocument document(source.Read(fs::path(folder) / "metadata/MANIFEST"));
    const std::vector<std::string_view> names = document.root()["models"].Map(&JsonValue::AsString);
    if (names.empty()) Throw(kValueError, "it lists no models");
    ManifestReader reader;
    std::vector<Module> models;
    std::map<std::string, Module> opened;  // A model that is listed twice shares its weights.
    for (const std::string_view name : names) {
      const std::string path = PathInside(source, folder, name);
      Module& model = opened[path];
      InContext([&] { reader.AddModel(model ? model : model = open(path)); },
                [&] { return Quote(name); });
      models.push_back(model);
    }
    return MakePipelineModule(reader.Connect(document.root()), models);
  };
  return InContext(load, [] { return "in the MANIFEST"; });
}

}  // namespace ferrule
