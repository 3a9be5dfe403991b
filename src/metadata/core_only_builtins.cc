// Linked into ferrule::core alone; the full library has a longer list.
#include "metadata/core_builtins.h"

namespace ferrule {

void ListBuiltins(const AddBuiltin& add) { ListCoreBuiltins(add); }

}  // namespace ferrule
