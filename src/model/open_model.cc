#include "model/open_model.h"

#include <algorithm>
#include <cstring>

#include "executor/aot/aot_program.h"
#include "executor/factory_module.h"
#include "executor/glow/glow_factory.h"
#include "executor/graph/graph_factory.h"
#include "executor/graph/json.h"
#include "executor/vm/vm_factory.h"
#include "ferrule/core/registry.h"
#include "model/manifest.h"
#include "model/model_files.h"
#include "model/package_format.h"
#include "model/tar_archive.h"
#include "model/tflite_file.h"
#include "model/unsupported_forms.h"
#include "model/vela_model.h"
#include "npu/trix/tvn_file.h"

namespace ferrule {
namespace {

constexpr std::string_view kPackageContainer = "Ferrule package";

bool DescribesItself(const Module& root) {
  return dynamic_cast<const FactoryModuleNode*>(root.get()) != nullptr ||
         root.GetFunction("get_metadata", true) || root.GetFunction("get_c_metadata", true);
}

std::vector<std::string> ReadNeoOutputNames(const FileSource& source, const std::string& path) {
  const auto read = [&]() -> std::vector<std::string> {
    const JsonDocument document(source.Read(path));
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
  Opener(const std::string& path, const ModelOptions& options, Loading& loading,
         const FileSource& source)
      : path_(path), options_(options), loading_(loading), source_(source), files_(source, path) {}

  OpenedModel Open() {
    const FileRole role = ModelFiles::RoleOf(path_);
    if (source_.IsFolder(path_)) return HasManifest(source_, path_) ? OpenManifest() : OpenParts();
    if (role == FileRole::kLibrary) return OpenParts();
    if (role != FileRole::kPackage && Registry::Find(FileLoaderName(path_))) {
      if (!source_.on_disk())
        Throw(kNotImplementedError, "the loader for ", Quote(path_), " needs a file on disk");
      return {"registered loader", Module::LoadFromFile(path_)};
    }
    const Bytes content = ReadPart(path_);
    if (role == FileRole::kPackage ||
        (role != FileRole::kWeights && content.view().starts_with(kPackageMagic)))
      return {std::string(kPackageContainer), ReadPackage(content, loading_)};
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
  Bytes ReadPart(const std::string& path) const { return source_.Read(path); }

  OpenedModel OpenManifest() const {
    return {"folder with a MANIFEST", LoadManifest(source_, path_, [&](const std::string& part) {
              return Opener(part, options_, loading_, source_).Open().root;
            })};
  }

  OpenedModel OpenParts() {
    const std::string library_path = files_.Find(FileRole::kLibrary);
    if (library_path.empty()) return OpenWithoutLibrary();
    const ObjectPtr<Library> library = InPart(library_path, [&] {
      return source_.on_disk() ? loading_.Open(library_path)
                               : loading_.Open(SparseFile::Of(ReadPart(library_path)));
    });
    const Module code = InPart(library_path, [&] { return LoadLibraryModule(library); });
    if (DescribesItself(code)) return {"shared library", code};

    if (!files_.Find(FileRole::kRelayVm).empty()) RefuseRelayVm();
    if (const std::string graph = files_.Find(FileRole::kGraph); !graph.empty() && IsGraph(graph))
      return OpenGraph(graph, code);
    if (const std::string header = files_.Find(FileRole::kHeader); !header.empty()) {
      const Bytes text = ReadPart(header);
      if (GlowHeader::Recognize(text) || header == path_) return OpenGlow(text, library);
    }
    if (library_path != path_ && ModelFiles::RoleOf(path_) != FileRole::kOther) {
      Throw(kValueError, "there is no graph JSON or Glow header to go with ", Quote(library_path));
    }
    return {"shared library", code};
  }

  OpenedModel OpenWithoutLibrary() {
    if (!files_.Find(FileRole::kObject).empty()) RefuseUnlinkedObjects();
    for (const FileRole role : {FileRole::kArchive, FileRole::kNpuModel, FileRole::kPackage}) {
      const std::string whole =
          ModelFiles::RoleOf(path_) == FileRole::kOther ? files_.Find(role) : "";
      if (!whole.empty() && source_.IsFile(whole))
        return InPart(whole, [&] { return Opener(whole, options_, loading_, source_).Open(); });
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
    if (!meta.empty()) source.output_names = ReadNeoOutputNames(source_, meta);
    return {meta.empty() ? "library, JSON and params" : "SageMaker Neo folder",
            MakeGraphFactory(std::move(source), code)};
  }

  OpenedModel OpenGlow(const Bytes& header, const ObjectPtr<Library>& library) const {
    const std::string weights = files_.Find(FileRole::kWeights);
    GlowSource source = {Bytes(header.view()), options_.entry, options_.output_names,
                         weights.empty() ? Bytes() : ReadPart(weights)};
    return {"library, header and weights",
            MakeGlowFactory(std::move(source), MakePlainCodeModule(library))};
  }

  OpenedModel OpenArchive(const Bytes& content) const {
    const std::map<std::string, Bytes> files =
        InContext([&] { return ReadTar(content); }, [] { return "in the archive"; });
    RefuseKnownArchive(files);
    for (const char* name : {"mod.so", "mod.json", "mod.params"}) {
      if (!files.contains(name))
        Throw(kValueError, "the archive has no ", name, ", so it is not a tvmc package");
    }
    const Module code = InPart("mod.so", [&] {
      return LoadLibraryModule(loading_.Open(SparseFile::Of(files.at("mod.so"))));
    });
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
  Loading& loading_;
  const FileSource& source_;
  ModelFiles files_;
};

}  // namespace

OpenedModel OpenModel(const std::string& path, const ModelOptions& options, Loading& loading,
                      const FileSource& source) {
  OpenedModel model = Opener(path, options, loading, source).Open();
  if (!options.entry.empty() && options.output_names.empty()) {
    if (Module chosen = vm::WithEntry(model.root, options.entry)) return {model.container, chosen};
  }
  const bool is_glow = std::string_view(model.root->type_key()) == kGlowKind;
  const bool chooses = !options.output_names.empty() || !options.entry.empty();
  if (chooses && is_glow && model.container == kPackageContainer)
    Throw(kValueError, "a Glow bundle's output names and entry are chosen when it is packed");
  if (chooses && !is_glow)
    Throw(kValueError,
          "output names can be chosen only for a Glow bundle, and an entry also for a Relax model");
  return model;
}

OpenedModel OpenModel(const Bytes& content, const ModelOptions& options, Loading& loading) {
  const std::string name = "model";
  return OpenModel(name, options, loading, *FileSource::InMemory({{name, content}}));
}

void ListPackageLoader(const AddBuiltin& add) {
  add(FileLoaderName("", "frl"), [](const std::string& path, std::string_view /*format*/) {
    Loading loading(Loading::Purpose::kRun);
    return ReadPackage(FileSource::Disk().Read(path), loading);
  });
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
