#include "ferrule/model/inspect.h"

#include <unordered_map>

#include "executor/factory_module.h"
#include "executor/vm/vm_factory.h"
#include "model/open_model.h"

namespace ferrule {
namespace {

void DescribeTree(const Module& root, ModelDescription& description) {
  const std::vector<Module> modules = root->Walk();
  std::unordered_map<const ModuleNode*, size_t> positions;
  for (const Module& module : modules) positions.emplace(module.get(), positions.size());
  for (const Module& module : modules) {
    auto& entry = description.modules.emplace_back(
        ModelDescription::ModuleEntry{module->type_key(), module->ListFunctions(), {}});
    for (const Module& imported : module->imports())
      entry.imports.push_back(positions.at(imported.get()));
    if (description.obstacle.empty()) description.obstacle = module->UnsupportedReason();
  }
}

void DescribeProgram(const Program& program, const Module& root, ModelDescription& description) {
  description.inputs = program.inputs().RequiredInfos();
  description.outputs = program.outputs().RequiredInfos();
  auto& memory = description.memory.emplace(program.bundle().layout().sizes);
  for (const Module& module : root->Walk()) {
    // A library's function of this name would be someone else's.
    const bool is_library = std::string_view(module->type_key()) == "library";
    if (const PackedFunc report =
            is_library ? nullptr : module.GetFunction(kPrivateMemoryFunction)) {
      const Shape bytes = report();
      memory[static_cast<size_t>(Region::kConstants)] += bytes[0];
      memory[static_cast<size_t>(Region::kActivations)] += bytes[1];
    }
  }
  for (const Symbol& symbol : program.bundle().symbols()) {
    if (symbol.category == SymbolCategory::kConstant)
      description.weights.push_back({symbol.name, symbol.dtype, symbol.shape});
  }
  if (description.obstacle.empty()) description.obstacle = program.unsupported_reason();
}

std::string FormatOf(const Module& root, bool is_model) {
  const std::string_view kind = root->type_key();
  if (kind == "GraphExecutorFactory") return "tvm-graph";
  if (kind == "GlowBundle") return "glow";
  if (kind == "pipeline" || kind == "npu" || kind == "tvn") return std::string(kind);
  if (kind == vm::kExecutableKind) return "tvm-relax";
  if (is_model || kind == "AotExecutorFactory") return "tvm-aot";
  return kind == kLibraryKind || kind == "const_loader" || kind == "metadata_module"
             ? "kernel-library"
             : "modules";
}

ModelDescription Describe(const std::string& path, const ModelOptions& options) {
  ModelDescription description;
  Loading loading(Loading::Purpose::kDescribe);
  OpenedModel model;
  ObjectPtr<Program> program;
  const bool opened = loading.Attempt([&] { model = OpenModel(path, options, loading); });
  const bool readable = opened && !loading.has_unread_module &&
                        loading.Attempt([&] { program = FindProgram(model.root); });
  description.architecture = loading.architecture;
  description.obstacle = loading.obstacle;
  description.container = model.container;
  if (!opened) {
    // A module of unknown kind ends the tree, but the library's own functions can still be listed.
    description.format = "unknown";
    if (loading.last_library) DescribeTree(LoadLibraryModule(loading.last_library), description);
    return description;
  }
  DescribeTree(model.root, description);
  description.format = FormatOf(model.root, program || (!readable && !loading.has_unread_module));
  if (program) DescribeProgram(*program, model.root, description);
  return description;
}

}  // namespace

ModelDescription Inspect(const std::string& path, const ModelOptions& options) {
  return InContext([&] { return Describe(path, options); },
                   [&] { return "inspecting " + Quote(path); });
}

}  // namespace ferrule
