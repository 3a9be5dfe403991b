// What current TVM's generated code calls, for code that is linked into the program. These are
// hidden, and a static link takes this file only if something refers to them.
#include "host/host_symbols.h"
#include "tvm/ffi/extra/c_env_api.h"

#define FERRULE_FORWARD(name, parameters, ...)                                                   \
  name parameters {                                                                              \
    static const auto supplied =                                                                 \
        reinterpret_cast<decltype(&name)>(ferrule::FindHostSymbol(#name)->address); /* NOLINT */ \
    return supplied(__VA_ARGS__);                                                                \
  }

// clang-format off
extern "C" {
int FERRULE_FORWARD(TVMFFIFunctionCall,
                    (TVMFFIObjectHandle function, TVMFFIAny* args, int32_t count, TVMFFIAny* result),
                    function, args, count, result)
void FERRULE_FORWARD(TVMFFIErrorSetRaisedFromCStr, (const char* kind, const char* message),
                     kind, message)
void FERRULE_FORWARD(TVMFFIErrorSetRaisedFromCStrParts,
                     (const char* kind, const char** parts, int32_t count), kind, parts, count)
int FERRULE_FORWARD(TVMFFIHandleInitOnce, (void** slot, int (*initialize)(void**)),
                    slot, initialize)
int FERRULE_FORWARD(TVMFFIEnvModLookupFromImports,
                    (TVMFFIObjectHandle context, const char* name, TVMFFIObjectHandle* out),
                    context, name, out)
int FERRULE_FORWARD(TVMFFIEnvModRegisterSystemLibSymbol, (const char* name, void* address),
                    name, address)
int FERRULE_FORWARD(TVMBackendAnyListSetPackedArg, (void* list, int index, void* args, int position),
                    list, index, args, position)
int FERRULE_FORWARD(TVMBackendAnyListResetItem, (void* list, int index), list, index)
int FERRULE_FORWARD(TVMBackendAnyListMoveFromPackedReturn,
                    (void* list, int index, void* args, int position), list, index, args, position)
    }
// clang-format on
