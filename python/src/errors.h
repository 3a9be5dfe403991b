// Errors on their way between C++ and Python.
#ifndef FERRULE_PYTHON_SRC_ERRORS_H_
#define FERRULE_PYTHON_SRC_ERRORS_H_

#include "ferrule/core/error.h"
#include "gil.h"

namespace ferrule::python {

// Takes over a new reference; null means that Python has raised an exception.
inline nb::object Checked(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

// Raises the Python exception for `error`: the very one, if it came from Python.
void Raise(const Error& error);

// An Error that carries the exception, with its traceback.
Error FromPython(const nb::python_error& error);

// For a function that Python calls directly. Gives `work`'s result, or raises what it throws.
template <typename Work>
PyObject* Guard(Work work) noexcept {
  try {
    return work().release().ptr();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (...) {
    Raise(Error::FromCurrentException());
  }
  return nullptr;
}

}  // namespace ferrule::python

#endif  // FERRULE_PYTHON_SRC_ERRORS_H_
