#ifndef FERRULE_MODULE_BUILTIN_LOADER_H_
#define FERRULE_MODULE_BUILTIN_LOADER_H_

#include <string_view>

#include "core/builtins.h"
#include "ferrule/module/binary_io.h"
#include "ferrule/module/module.h"

namespace ferrule {

// Lists `read(BinaryReader&)` as the loader for modules of kind `type_key`.
template <typename Read>
void AddLoader(const AddBuiltin& add, std::string_view type_key, Read read) {
  add(StrCat("runtime.module.loadbinary_", type_key), [read](void* stream) {
    BinaryReader reader(static_cast<dmlc::Stream*>(stream));
    return Module(read(reader));
  });
}

}  // namespace ferrule

#endif  // FERRULE_MODULE_BUILTIN_LOADER_H_
