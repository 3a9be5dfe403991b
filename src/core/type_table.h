#ifndef FERRULE_CORE_TYPE_TABLE_H_
#define FERRULE_CORE_TYPE_TABLE_H_

#include <cstdint>
#include <string_view>

#include "ferrule/core/object.h"

namespace ferrule {

inline constexpr int32_t kMaxDynamicTypes = 16384;
inline constexpr int32_t kTypeIndexLimit = TypeIndex::kFirstDynamic + kMaxDynamicTypes;

// Null if no object type has this index.
const TypeInfo* FindType(int32_t index);

// A class of a tvm-ffi library, which takes the `reserved` indices after its own for its children.
int32_t RegisterForeignType(std::string_view key, int32_t parent, int32_t reserved);

}  // namespace ferrule

#endif  // FERRULE_CORE_TYPE_TABLE_H_
