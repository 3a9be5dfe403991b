#include "ferrule/model/model.h"

#include <cstring>

#include "executor/factory_module.h"
#include "executor/glow/glow_factory.h"
#include "executor/session.h"
#include "ferrule/device/thread_pool.h"
#include "model/open_model.h"

namespace ferrule {

Model Model::Load(const std::string& path, const ModelOptions& options) {
  return InContext(
      [&] { return FromModule(OpenModel(path, options, &OpenSharedLibrary).root, options); },
      [&] { return "loading " + Quote(path); });
}

Model Model::FromModule(const Module& root, const ModelOptions& options) {
  if (options.max_threads < 0 || options.max_threads > kMaxThreads) {
    Throw(kValueError, "max_threads must be from 0 to ", kMaxThreads, ", not ",
          options.max_threads);
  }
  const ObjectPtr<Program> program = RequireProgram(root);
  CheckRunnable(root, *program);
  return {root, program, options.max_threads};
}

Model Model::FromGlow(const LinkedGlowBundle& bundle, const ModelOptions& options) {
  GlowSource source = {GlowHeader::Parse(bundle.header)};
  // The caller has chosen the function; all of one bundle's entries return the same type.
  source.entry = options.entry.empty() ? source.header.entries.front()
                                       : ChooseGlowEntry(source.header, options.entry);
  source.entry_address = bundle.entry;
  if (bundle.entry == nullptr) Throw(kValueError, "the Glow entry function is null");
  if (bundle.config != nullptr)
    std::memcpy(&source.config.emplace(), bundle.config, sizeof(GlowConfig));
  if (!bundle.weights.empty())
    source.weights = Bytes::View(
        {reinterpret_cast<const char*>(bundle.weights.data()), bundle.weights.size()}, nullptr);
  source.output_names = options.output_names;
  return FromModule(MakeGlowFactory(std::move(source)), options);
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
Metadata Model::metadata() const { return program().metadata(); }
const RuntimeBundle& Model::bundle() const { return program().bundle(); }

}  // namespace ferrule
