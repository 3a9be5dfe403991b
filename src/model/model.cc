#include "ferrule/model/model.h"

#include "executor/aot/aot_program.h"
#include "executor/factory_module.h"
#include "executor/session.h"
#include "ferrule/device/thread_pool.h"

namespace ferrule {
namespace {

ObjectPtr<Program> ProgramOf(const Module& root) {
  if (auto* factory = dynamic_cast<FactoryModuleNode*>(root.operator->()))
    return factory->program();
  if (root.GetFunction("get_metadata", true) || root.GetFunction("get_c_metadata", true))
    return MakeAotProgram(root);
  Throw(kValueError, "this is not a model but a plain library of ",
        CountOf(root->ListFunctions().size(), "function"));
}

Array<TensorInfo> InfosOf(const Ports& ports) {
  Array<TensorInfo> infos;
  for (const size_t index : ports.required()) infos.push_back(ports[index].info);
  return infos;
}

}  // namespace

Model Model::Load(const std::string& path, const ModelOptions& options) {
  const Module root = Module::LoadFromFile(path);
  return InContext([&] { return FromModule(root, options); },
                   [&] { return "loading " + Quote(path); });
}

Model Model::FromModule(const Module& root, const ModelOptions& options) {
  if (options.max_threads < 0 || options.max_threads > kMaxThreads) {
    Throw(kValueError, "max_threads must be from 0 to ", kMaxThreads, ", not ",
          options.max_threads);
  }
  return {root, ProgramOf(root), options.max_threads};
}

const Program& Model::program() const {
  if (!program_) Throw(kValueError, "the Model has been moved from");
  return *static_cast<const Program*>(program_.get());
}

Executor Model::CreateExecutor() const {
  return Executor(std::make_unique<Session>(GetRef<ObjectPtr<Program>>(&program()), max_threads_));
}

Array<TensorInfo> Model::inputs() const { return InfosOf(program().inputs()); }
Array<TensorInfo> Model::outputs() const { return InfosOf(program().outputs()); }
Metadata Model::metadata() const { return program().metadata(); }

}  // namespace ferrule
