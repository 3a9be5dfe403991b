#define FERRULE_IMPORTS_NUMPY
#include "numpy_api.h"
#include "objects.h"
#include "values.h"

NB_MODULE(_native, module) {        // NOLINT(performance-unnecessary-value-param)
  using namespace ferrule::python;  // NOLINT(google-build-using-namespace)
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
  // Registered functions live until the process ends, with all that they hold.
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const ferrule::Error& error) {
      Raise(error);
    }
  });
  module.attr("__version__") = FERRULE_VERSION;
  module.def("use_value_classes", &UseValueClasses);
  module.def(
      "convert", [](nb::handle value) { return ToValue(value); }, nb::arg("value").none(),
      "The value as a packed function would receive it and give it back.");
  DefineObjects(module);
  DefineFunctions(module);
  DefineTensors(module);
  DefineModules(module);
  DefineModels(module);
}
