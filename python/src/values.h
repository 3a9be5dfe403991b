// Conversion between Python's values and ours.
#ifndef FERRULE_PYTHON_SRC_VALUES_H_
#define FERRULE_PYTHON_SRC_VALUES_H_

#include <string_view>

#include "errors.h"
#include "ferrule/core/function.h"
#include "ferrule/core/string.h"
#include "gil.h"

namespace ferrule::python {

class StandIns;

// With `stand_ins`, the value is for one call; see ToTensor.
Any ToValue(nb::handle value, StandIns* stand_ins = nullptr, int depth = 0);

nb::object ToPython(const AnyView& value);

// Bytes that are not UTF-8 become lone surrogates, and turn back into those bytes.
nb::object ToText(std::string_view text);

// A function that calls `callable`, from any thread.
PackedFunc ToFunction(nb::handle callable);

// The package's own classes for values that are not objects.
void UseValueClasses(nb::handle shape, nb::handle data_type, nb::handle device);

}  // namespace ferrule::python

// So that nanobind converts our values and handles.
template <typename T>
struct nanobind::detail::type_caster<
    T, std::enable_if_t<std::is_same_v<T, ferrule::Any> || std::is_base_of_v<ferrule::ObjectRef, T>,
                        int>> {
  NB_TYPE_CASTER(T, const_name("object"))

  template <typename Flags>
  bool from_python(handle source, Flags /*flags*/, cleanup_list* /*cleanup*/) noexcept try {
    value = ferrule::python::ToValue(source).As<T>();
    return true;
  } catch (...) {
    return false;
  }

  static handle from_cpp(const T& source, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    return ferrule::python::Guard(
        [&] { return ferrule::python::ToPython(ferrule::TypeTraits<T>::Make(source)); });
  }
};

#endif  // FERRULE_PYTHON_SRC_VALUES_H_
