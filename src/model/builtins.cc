#include "executor/aot/aot_factory.h"
#include "executor/glow/glow_factory.h"
#include "executor/graph/graph_factory.h"
#include "executor/vm/vm_factory.h"
#include "metadata/core_builtins.h"
#include "model/cpu_operator.h"
#include "model/open_model.h"
#include "model/pipeline.h"
#include "model/tflite_operators.h"
#include "model/unsupported_forms.h"
#include "npu/ethos_u/emulator.h"
#include "npu/npu_builtins.h"
#include "npu/trix/trix_driver.h"

namespace ferrule {

void ListBuiltins(const AddBuiltin& add) {
  ListCoreBuiltins(add);
  ListAotBuiltins(add);
  ListGraphBuiltins(add);
  vm::ListVmBuiltins(add);
  ListGlowLoader(add);
  ListNpuLoader(add);
  ListEthosUDriver(add);
#ifdef FERRULE_WITH_TRIX
  ListTrixDriver(add);
#endif
  ListTfliteOperators(add);
  ListCpuOperatorLoader(add);
  ListPipelineLoader(add);
  ListPackageLoader(add);
  ListRefusingLoaders(add);
}

}  // namespace ferrule
