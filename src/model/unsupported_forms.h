// Forms of model that are recognised but cannot run; each message says what to do instead.
#ifndef FERRULE_MODEL_UNSUPPORTED_FORMS_H_
#define FERRULE_MODEL_UNSUPPORTED_FORMS_H_

#include <map>
#include <string>
#include <string_view>

#include "core/builtins.h"
#include "ferrule/module/module.h"

namespace ferrule {

[[noreturn]] void RefuseRelayVm();
[[noreturn]] void RefuseUnlinkedObjects();

// Each of these returns if it does not recognise what it is given.
void RefuseKnownContent(std::string_view content);
void RefuseKnownArchive(const std::map<std::string, Bytes>& files);
void RefuseCInterface(const Module& library);

// Loaders that refuse the virtual machines' kinds of module.
void ListRefusingLoaders(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_MODEL_UNSUPPORTED_FORMS_H_
