// Loaders for the kinds of module that classic TVM embeds beside its host code.
#ifndef FERRULE_MODULE_STORED_MODULES_H_
#define FERRULE_MODULE_STORED_MODULES_H_

#include "core/builtins.h"
#include "ferrule/module/module.h"

namespace ferrule {

// Device code, which is kept and described but cannot run, and static libraries.
void ListInertModuleLoaders(const AddBuiltin& add);

// The same for current TVM's device code, whose form is not read. Null if `kind` is no device's.
Module KeepDeviceCode(std::string_view kind, const Bytes& code);

// `const_loader`, which hands constants to the functions of external code generators.
void ListConstLoader(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_MODULE_STORED_MODULES_H_
