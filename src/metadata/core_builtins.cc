#include "metadata/core_builtins.h"

#include "ferrule/device/device_api.h"
#include "ferrule/device/thread_pool.h"
#include "ferrule/metadata/metadata_module.h"
#include "metadata/metadata_binary.h"
#include "module/builtin_loader.h"
#include "module/stored_modules.h"

namespace ferrule {

void ListCoreBuiltins(const AddBuiltin& add) {
  AddLoader(add, "metadata_module", [](BinaryReader& reader) {
    const bool is_stored = reader.in_package() && reader.Read<uint8_t>() != 0;
    return CreateMetadataModule(is_stored ? ReadMetadata(reader) : nullptr);
  });
  ListConstLoader(add);
  ListInertModuleLoaders(add);

  add("runtime.ModuleLoadFromFile", &Module::LoadFromFile);
  for (const char* name : {"runtime.SystemLib", "ffi.SystemLib"}) {
    add(name, [](PackedArgs args, Any* result) {
      *result = Module::SystemLib(args.size() > 0 ? args[0].As<std::string_view>() : "");
    });
  }
  add("runtime.NumThreads", &NumThreads);
  // TVM's first argument chooses the cores to pin threads to; ours are never pinned.
  add("runtime.config_threadpool",
      [](PackedArgs args, Any* /*result*/) { SetNumThreads(args[1]); });
  add("__tvm_set_device",
      [](int device_type, int device_id) { MakeDevice(device_type, device_id); });
}

}  // namespace ferrule
