// Linked with the corpus's system libraries, whose constructors run before main.
#include "ferrule/ferrule.h"
#include "support/corpus.h"

namespace ferrule::testing {
namespace {

TEST(LinkedIn, AGraphModelRuns) {
  const CorpusModel model = {FERRULE_RELEASE "/system_lib_graph"};
  const Array<NDArray> outputs =
      Model::FromModule(Module::SystemLib()).CreateExecutor().Run({model.Read("in0")});
  model.Expect("out0", outputs[0]);
  model.Expect("out1", outputs[1]);
}

TEST(LinkedIn, APrefixedKernelRunsBesideIt) {
  const CorpusModel model = {"tvm-0.19/system_lib_prefix"};
  const NDArray result = model.BlankLike("out0");
  Module::SystemLib("demo_").RequireFunction("scale")(model.Read("in0"), result);
  model.Expect("out0", result);
}

}  // namespace
}  // namespace ferrule::testing
