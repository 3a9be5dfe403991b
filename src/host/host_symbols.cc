#include "host/host_symbols.h"

#include "host/half_float.h"
#include "tvm/runtime/c_backend_api.h"

#define FERRULE_SYMBOL(name, ...) \
  HostSymbol { #name, reinterpret_cast<void*>(&(name)), __VA_ARGS__ }

namespace ferrule {

const HostSymbol* FindHostSymbol(std::string_view name) {
  static const HostSymbol kSymbols[] = {
      FERRULE_SYMBOL(TVMAPISetLastError),
      FERRULE_SYMBOL(TVMArrayAlloc),
      FERRULE_SYMBOL(TVMArrayCopyFromBytes),
      FERRULE_SYMBOL(TVMArrayCopyFromTo),
      FERRULE_SYMBOL(TVMArrayCopyToBytes),
      FERRULE_SYMBOL(TVMArrayFree),
      FERRULE_SYMBOL(TVMArrayFromDLPack, true),
      FERRULE_SYMBOL(TVMArrayGetTypeIndex),
      FERRULE_SYMBOL(TVMArrayToDLPack),
      FERRULE_SYMBOL(TVMBackendAllocWorkspace),
      FERRULE_SYMBOL(TVMBackendFreeWorkspace),
      FERRULE_SYMBOL(TVMBackendGetFuncFromEnv),
      FERRULE_SYMBOL(TVMBackendParallelBarrier),
      FERRULE_SYMBOL(TVMBackendParallelLaunch),
      FERRULE_SYMBOL(TVMBackendRegisterSystemLibSymbol, true),
      FERRULE_SYMBOL(TVMBackendRunOnce),
      FERRULE_SYMBOL(TVMByteArrayFree),
      FERRULE_SYMBOL(TVMCFuncSetReturn),
      FERRULE_SYMBOL(TVMCbArgToReturn),
      FERRULE_SYMBOL(TVMDLManagedTensorCallDeleter),
      FERRULE_SYMBOL(TVMDeviceAllocDataSpace),
      FERRULE_SYMBOL(TVMDeviceAllocDataSpaceWithScope),
      FERRULE_SYMBOL(TVMDeviceCopyDataFromTo),
      FERRULE_SYMBOL(TVMDeviceFreeDataSpace),
      FERRULE_SYMBOL(TVMFuncCall),
      FERRULE_SYMBOL(TVMFuncCreateFromCFunc, true),
      FERRULE_SYMBOL(TVMFuncFree),
      FERRULE_SYMBOL(TVMFuncGetGlobal),
      FERRULE_SYMBOL(TVMFuncListGlobalNames),
      FERRULE_SYMBOL(TVMFuncRegisterGlobal),
      FERRULE_SYMBOL(TVMFuncRemoveGlobal),
      FERRULE_SYMBOL(TVMGetLastError),
      FERRULE_SYMBOL(TVMModFree),
      FERRULE_SYMBOL(TVMModGetFunction),
      FERRULE_SYMBOL(TVMModImport),
      FERRULE_SYMBOL(TVMModLoadFromFile),
      FERRULE_SYMBOL(TVMObjectDerivedFrom),
      FERRULE_SYMBOL(TVMObjectFree),
      FERRULE_SYMBOL(TVMObjectGetTypeIndex),
      FERRULE_SYMBOL(TVMObjectRetain),
      FERRULE_SYMBOL(TVMObjectTypeIndex2Key),
      FERRULE_SYMBOL(TVMObjectTypeKey2Index),
      FERRULE_SYMBOL(TVMSetStream),
      FERRULE_SYMBOL(TVMStreamCreate),
      FERRULE_SYMBOL(TVMStreamFree),
      FERRULE_SYMBOL(TVMStreamStreamSynchronize),
      FERRULE_SYMBOL(TVMSynchronize),
      FERRULE_SYMBOL(__gnu_f2h_ieee),
      FERRULE_SYMBOL(__gnu_h2f_ieee),
#if defined(__x86_64__)
      FERRULE_SYMBOL(__truncdfhf2),
#endif
  };
  if (!name.starts_with("TVM") && !name.starts_with("__")) return nullptr;
  for (const std::span<const HostSymbol> table :
       {std::span<const HostSymbol>(kSymbols), FfiCallSymbols(), FfiValueSymbols(),
        FfiTypeSymbols()}) {
    for (const HostSymbol& symbol : table) {
      if (name == symbol.name) return &symbol;
    }
  }
  return nullptr;
}

}  // namespace ferrule
