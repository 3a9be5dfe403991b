#include "executor/aot/aot_factory.h"
#include "executor/graph/graph_factory.h"
#include "metadata/core_builtins.h"
#include "model/unsupported_forms.h"

namespace ferrule {

void ListBuiltins(const AddBuiltin& add) {
  ListCoreBuiltins(add);
  ListAotBuiltins(add);
  ListGraphBuiltins(add);
  ListRefusingLoaders(add);
}

}  // namespace ferrule
