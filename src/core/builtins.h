#ifndef FERRULE_CORE_BUILTINS_H_
#define FERRULE_CORE_BUILTINS_H_

#include <functional>
#include <string_view>

#include "ferrule/core/function.h"

namespace ferrule {

using AddBuiltin = std::function<void(std::string_view name, PackedFunc function)>;

// Lists the built-in globals and loaders; the registry calls it once, on first use. Each of the
// two libraries defines it in its top layer, so any link that keeps the registry keeps them all.
void ListBuiltins(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_CORE_BUILTINS_H_
