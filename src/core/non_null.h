#ifndef FERRULE_CORE_NON_NULL_H_
#define FERRULE_CORE_NON_NULL_H_

#include <string_view>

#include "ferrule/core/error.h"

namespace ferrule {

// For pointers that come through a C interface.
template <typename T>
T* NonNull(T* pointer, std::string_view what) {
  if (pointer == nullptr) Throw(kValueError, what, " is null");
  return pointer;
}

}  // namespace ferrule

#endif  // FERRULE_CORE_NON_NULL_H_
