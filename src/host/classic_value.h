// Conversion between our values and classic TVM's pairs of value and type code.
#ifndef FERRULE_HOST_CLASSIC_VALUE_H_
#define FERRULE_HOST_CLASSIC_VALUE_H_

#include <cstddef>

#include "ferrule/core/any.h"
#include "tvm/runtime/c_runtime_api.h"

namespace ferrule {

// Both directions borrow.
AnyView FromClassic(TVMValue value, int code);
int ToClassic(const AnyView& value, TVMValue* out);

}  // namespace ferrule

#endif  // FERRULE_HOST_CLASSIC_VALUE_H_
