#ifndef FERRULE_CORE_NEAR_NAMES_H_
#define FERRULE_CORE_NEAR_NAMES_H_

#include <string>
#include <string_view>

#include "ferrule/core/array.h"
#include "ferrule/core/string.h"

namespace ferrule {

// "; did you mean 'a', 'b'?" with the candidates nearest to `name`, or nothing if none is near.
std::string SuggestNames(std::string_view name, const Array<String>& candidates);

}  // namespace ferrule

#endif  // FERRULE_CORE_NEAR_NAMES_H_
