#include "model/open_model.h"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "executor/aot/aot_program.h"
#include "executor/factory_module.h"
#include "executor/glow/glow_factory.h"
#include "executor/graph/graph_factory.h"
#include "executor/graph/json.h"
#include "ferrule/core/registry.h"
#include "model/manifest.h"
#include "model/model_files.h"
#include "model/tar_archive.h"
#include "model/tflite_file.h"
#include "model/unsupported_forms.h"
#include "model/vela_model.h"
#include "module/file.h"
#include "npu/trix/tvn_file.h"

namespace ferrule {
namespace {

Bytes ReadPart(const std::string& path) { return File::OpenRegular(path).Content(); }

bool DescribesItself(const Module& root) {
  return dynamic_cast<const FactoryModuleNode*>(root.get()) != nullptr ||
         root.GetFunction("get_metadata", true) || root.GetFunction("get_c_metadata", true);
}

std::vector<std::string> ReadNeoOutputNames(const std::string& path) {
  const auto read = [&]() -> std::vector<std::string> {
    const JsonDocument document(ReadPart(path));
    const std::optional<JsonValue> model = document.root().Find("Model");
    const std::optional<JsonValue> outputs = model ? model->Find("Outputs") : std::nullopt;
    if (!outputs) return {};
    return outputs->Map(
        [](const JsonValue& output) { return std::string(output["name"].AsString()); });
  };
  return InContext(read, [&] { return "in " + Quote(path); });
}

class Opener {
 public:
  Opener(const std::string& path, const ModelOptions& options, const LibraryOpener& open_library)
      : path_(path), options_(options), open_library_(open_library), files_(path) {}

  OpenedModel Open() {
    std::error_code ignored;
    const FileRole role = ModelFiles::RoleOf(path_);
    if (std::filesystem::is_directory(path_, ignored))
      return HasManifest(path_) ? OpenPackage() : OpenParts();
    if (role == FileRole::kLibrary) return OpenParts();
    if (Registry::Find(FileLoaderName(path_))) {
      return {"registered loader", Module::LoadFromFile(path_)};
    }
    const Bytes content = ReadPart(path_);
    const bool is_npu_file = role == FileRole::kNpuModel || role == FileRole::kOther;
    if (is_npu_file && TfliteFile::Recognize(content))
      return {"Vela .tflite file", LoadVelaModel(content)};
    if (is_npu_file && TvnFile::Recognize(content))
      return {"TRIX .tvn file", LoadTvnModel(content)};
    if (role == FileRole::kNpuModel)
      Throw(kValueError, "the file has neither TensorFlow Lite's magic number nor TRIX's");
    if (IsTar(content)) return OpenArchive(content);
    if (role != FileRole::kWeights) RefuseKnownContent(content);  // Weights can be any bytes.
    if (role == FileRole::kArchive)
      Throw(kValueError, "the file is not a tar archive, or its start is damaged");
    if (role == FileRole::kRelayVm) RefuseRelayVm();
    if (role == FileRole::kObject) RefuseUnlinkedObjects();
    return OpenParts();
  }

 private:
  OpenedModel OpenPackage() const {
    return {"folder with a MANIFEST", LoadManifest(path_, [&](const std::string& part) {
              return Opener(part, options_, open_library_).Open().root;
            })};
  }

  OpenedModel OpenParts() {
    const std::string library_path = files_.Find(FileRole::kLibrary);
    if (library_path.empty()) return OpenWithoutLibrary();
    const ObjectPtr<Library> library =
        InPart(library_path, [&] { return open_library_(library_path); });
    const Module code = InPart(library_path, [&] { return LoadLibraryModule(library); });
    if (DescribesItself(code)) return {"shared library", code};

    if (!files_.Find(FileRole::kRelayVm).empty()) RefuseRelayVm();
    if (const std::string graph = files_.Find(FileRole::kGraph); !graph.empty() && IsGraph(graph))
      return OpenGraph(graph, code);
    if (const std::string header = files_.Find(FileRole::kHeader); !header.empty()) {
      const Bytes text = ReadPart(header);
      if (GlowHeader::Recognize(text) || header == path_)
        return OpenGlow(GlowHeader::Parse(text), library);
    }
    if (library_path != path_ && ModelFiles::RoleOf(path_) != FileRole::kOther) {
      Throw(kValueError, "there is no graph JSON or Glow header to go with ", Quote(library_path));
    }
    return {"shared library", code};
  }

  OpenedModel OpenWithoutLibrary() {
    if (!files_.Find(FileRole::kObject).empty()) RefuseUnlinkedObjects();
    for (const FileRole role : {FileRole::kArchive, FileRole::kNpuModel}) {
      const std::string whole =
          ModelFiles::RoleOf(path_) == FileRole::kOther ? files_.Find(role) : "";
      if (!whole.empty() && std::filesystem::is_regular_file(whole))
        return InPart(whole, [&] { return Opener(whole, options_, open_library_).Open(); });
    }
    Throw(kValueError, "found no shared library (.so) for the model in its folder");
  }

  // A kernel library may lie beside JSON that has nothing to do with it.
  bool IsGraph(const std::string& graph) const {
    return graph == path_ || !files_.Find(FileRole::kParams).empty() ||
           ReadPart(graph).view().find("\"nodes\"") != std::string_view::npos;
  }

  OpenedModel OpenGraph(const std::string& graph, const Module& code) const {
    // Copied, so that the text can be edited in place while the model runs.
    GraphSource source = {Bytes(ReadPart(graph).view())};
    if (const std::string params = files_.Find(FileRole::kParams); !params.empty()) {
      source.parameters = InPart(params, [&] { return ReadParams(ReadPart(params)); });
    }
    const std::string meta = files_.Find(FileRole::kNeoMeta);
    if (!meta.empty()) source.output_names = ReadNeoOutputNames(meta);
    return {meta.empty() ? "library, JSON and params" : "SageMaker Neo folder",
            MakeGraphFactory(std::move(source), code)};
  }

  OpenedModel OpenGlow(const GlowHeader& header, const ObjectPtr<Library>& library) const {
    GlowSource source = {header, ChooseGlowEntry(header, options_.entry)};
    const Library::Symbol entry = library->Find(source.entry.name);
    if (!entry.is_function)
      Throw(kValueError, "the header does not match the library, which has no function ",
            Quote(source.entry.name));
    source.entry_address = entry.address;
    if (const Library::Symbol config = library->Find(header.model_name + "_config");
        config.size >= sizeof(GlowConfig)) {
      std::memcpy(&source.config.emplace(), config.address, sizeof(GlowConfig));
      if (!library->is_loaded()) source.config->symbols = nullptr;
    }
    if (const std::string weights = files_.Find(FileRole::kWeights); !weights.empty())
      source.weights = ReadPart(weights);
    source.output_names = options_.output_names;
    source.code = library;
    return {"library, header and weights", MakeGlowFactory(std::move(source))};
  }

  OpenedModel OpenArchive(const Bytes& content) const {
    const std::map<std::string, Bytes> files =
        InContext([&] { return ReadTar(content); }, [] { return "in the archive"; });
    RefuseKnownArchive(files);
    for (const char* name : {"mod.so", "mod.json", "mod.params"}) {
      if (!files.contains(name))
        Throw(kValueError, "the archive has no ", name, ", so it is not a tvmc package");
    }
    const File image = File::InMemory("ferrule-model");
    WriteAndEvict(files.at("mod.so"), image);
    const Module code =
        InPart("mod.so", [&] { return LoadLibraryModule(open_library_(image.ProcPath())); });
    return {
        "tvmc archive",
        DescribesItself(code)
            ? code
            : MakeGraphFactory({files.at("mod.json"), ReadParams(files.at("mod.params"))}, code)};
  }

  template <typename Work>
  std::invoke_result_t<Work> InPart(const std::string& part, Work work) const {
    return part == path_ ? work() : InContext(work, [&] { return Quote(part); });
  }

  const std::string& path_;
  const ModelOptions& options_;
  const LibraryOpener& open_library_;
  ModelFiles files_;
};

}  // namespace

OpenedModel OpenModel(const std::string& path, const ModelOptions& options,
                      const LibraryOpener& open_library) {
  OpenedModel model = Opener(path, options, open_library).Open();
  if ((!options.output_names.empty() || !options.entry.empty()) &&
      std::string_view(model.root->type_key()) != "GlowBundle") {
    Throw(kValueError, "output names and an entry can be chosen only for a Glow bundle");
  }
  return model;
}

ObjectPtr<Program> FindProgram(const Module& root) {
  if (auto* factory = dynamic_cast<FactoryModuleNode*>(root.operator->()))
    return factory->program();
  if (DescribesItself(root)) return MakeAotProgram(root);
  RefuseCInterface(root);
  if (!root->UnsupportedReason().empty()) Throw(kNotImplementedError, root->UnsupportedReason());
  return nullptr;
}

ObjectPtr<Program> RequireProgram(const Module& root) {
  if (ObjectPtr<Program> program = FindProgram(root)) return program;
  Throw(kValueError, "this is not a model but a plain library of ",
        CountOf(root->ListFunctions().size(), "function"),
        ", with no graph JSON or Glow header beside it; call a function with `run --function` or "
        "Module::GetFunction");
}

}  // namespace ferrule
