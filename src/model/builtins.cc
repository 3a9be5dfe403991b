#include "executor/aot/aot_factory.h"
#include "metadata/core_builtins.h"

namespace ferrule {

void ListBuiltins(const AddBuiltin& add) {
  ListCoreBuiltins(add);
  ListAotBuiltins(add);
}

}  // namespace ferrule
