#include "ferrule/model/model.h"

#include <cstring>

#include "executor/factory_module.h"
#include "executor/glow/glow_factory.h"
#include "executor/session.h"
#include "executor/vm/vm_factory.h"
#include "ferrule/device/thread_pool.h"
#include "model/open_model.h"

namespace ferrule {
namespace {

std::string_view FromMemory() { return "loading from memory"; }

}  // namespace

Model Model::Load(const std::string& path, const ModelOptions& options) {
  Loading loading(Loading::Purpose::kRun);
  return InContext([&] { return FromModule(OpenModel(path, options, loading).root, options); },
                   [&] { return "loading " + Quote(path); });
}

Model Model::LoadFromMemory(const Bytes& content, const ModelOptions& options) {
  Loading loading(Loading::Purpose::kRun);
  return InContext([&] { return FromModule(OpenModel(content, options, loading).root, options); },
                   &FromMemory);
}

Model Model::LoadFromMemory(const std::map<std::string, Bytes>& files,
                            const ModelOptions& options) {
  const auto load = [&] {
    if (files.empty()) Throw(kValueError, "no files are given");
    Loading loading(Loading::Purpose::kRun);
    return FromModule(OpenModel(".", options, loading, *FileSource::InMemory(files)).root, options);
  };
  return InContext(load, &FromMemory);
}

Module LoadModuleFromMemory(const Bytes& content) {
  Loading loading(Loading::Purpose::kRun);
  return InContext([&] { return OpenModel(content, {}, loading).root; }, &FromMemory);
}

Module OpenForPackaging(const std::string& path, const ModelOptions& options) {
  const auto open = [&] {
    Loading loading(Loading::Purpose::kDescribe);
    Module root = OpenModel(path, options, loading).root;
    FindProgram(root);  // So that a broken model is found now, and not where it is deployed.
    return root;
  };
  return InContext(open, [&] { return "loading " + Quote(path); });
}

Model Model::FromModule(const Module& root, const ModelOptions& options) {
  if (options.max_threads < 0 || options.max_threads > kMaxThreads) {
    Throw(kValueError, "max_threads must be from 0 to ", kMaxThreads, ", not ",
          options.max_threads);
  }
  const Module with_entry = options.entry.empty() ? nullptr : vm::WithEntry(root, options.entry);
  const Module& chosen = with_entry ? with_entry : root;
  const ObjectPtr<Program> program = RequireProgram(chosen);
  CheckRunnable(chosen, *program);
  return {chosen, program, options.max_threads};
}

Model Model::FromGlow(const LinkedGlowBundle& bundle, const ModelOptions& options) {
  const Bytes weights = Bytes::View(
      {reinterpret_cast<const char*>(bundle.weights.data()), bundle.weights.size()}, nullptr);
  GlowSource source = {Bytes(bundle.header), options.entry, options.output_names, weights};
  return FromModule(MakeGlowFactory(std::move(source), bundle.entry, bundle.config), options);
}

const Program& Model::program() const {
  if (!program_) Throw(kValueError, "the Model has been moved from");
  return *static_cast<const Program*>(program_.get());
}

Executor Model::CreateExecutor() const {
  return Executor(std::make_unique<Session>(GetRef<ObjectPtr<Program>>(&program()), max_threads_));
}

Array<TensorInfo> Model::inputs() const { return program().inputs().RequiredInfos(); }
Array<TensorInfo> Model::outputs() const { return program().outputs().RequiredInfos(); }
std::optional<size_t> Model::FindInput(std::string_view name) const {
  return program().inputs().FindRequired(name);
}
std::optional<size_t> Model::FindOutput(std::string_view name) const {
  return program().outputs().FindRequired(name);
}
bool Model::knows_output_count() const { return program().knows_output_count(); }

Metadata Model::metadata() const { return program().metadata(); }
const RuntimeBundle& Model::bundle() const { return program().bundle(); }

}  // namespace ferrule
