// Values on their way to and from code that was built on the tvm-ffi headers. It shares our layout
// for all but maps and modules, and its functions and bytes lack the fields that ours add.
#ifndef FERRULE_CORE_FOREIGN_H_
#define FERRULE_CORE_FOREIGN_H_

#include <string_view>

#include "ferrule/core/function.h"

namespace ferrule {

// A quick test for the values that need none of what follows.
inline bool IsSharedWithForeign(const AnyView& value) {
  return value.type_index() <= TypeIndex::kBytesPointer ||
         value.type_index() >= TypeIndex::kFirstDynamic ||
         value.type_index() == TypeIndex::kNDArray || value.type_index() == TypeIndex::kShape ||
         value.type_index() == TypeIndex::kString;
}

// `value` in a form that all of this runtime can use.
Any FromForeign(const AnyView& value);

// Throws if foreign code would misread `value`.
void CheckForForeign(const AnyView& value);

// The error behind a non-zero `status` that foreign code has just returned.
Error TakeForeignError(int status, std::string_view callee);

// Calls a function in tvm-ffi's convention, and converts its result and its error.
Any CallForeign(FunctionNode::StatusEntry code, void* self, PackedArgs args, std::string_view name);

}  // namespace ferrule

#endif  // FERRULE_CORE_FOREIGN_H_
