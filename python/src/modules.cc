#include "ferrule/model/package.h"
#include "objects.h"
#include "sources.h"

namespace ferrule::python {

void DefineModules(nb::module_& module) {
  using Unlocked = nb::call_guard<WithoutGil>;
  module.def(
      "load_module", [](const Bytes& path) { return Module::LoadFromFile(ToPath(path)); },
      Unlocked());
  module.def("load_module_from_memory", [](nb::handle buffer) {
    const Bytes content = CopyOfBuffer(buffer);
    const WithoutGil unlocked;
    return LoadModuleFromMemory(content);
  });
  module.def(
      "system_lib", [](const String& prefix) { return Module::SystemLib(prefix); }, Unlocked());
  module.def("module_kind", [](const Module& self) { return String(self->type_key()); });
  module.def(
      "module_function",
      [](const Module& self, const String& name, bool required, bool query_imports) {
        return required ? self.RequireFunction(name) : self.GetFunction(name, query_imports);
      },
      Unlocked());
  module.def("module_functions", [](const Module& self) { return self->ListFunctions(); });
  module.def("module_imports", [](const Module& self) { return self->imports(); });
  module.def("module_import", [](const Module& self, const Module& other) { self.Import(other); });
  module.def(
      "save_package",
      [](const Module& root, const Bytes& path, const Array<String>& cpu_features) {
        SavePackage(root, ToPath(path), {{cpu_features.begin(), cpu_features.end()}});
      },
      Unlocked());
  module.def(
      "package_bytes", [](const Module& root) { return SavePackageToMemory(root); }, Unlocked());
}

}  // namespace ferrule::python
