#include "errors.h"

#include <system_error>

namespace ferrule::python {
namespace {

// Borrowed. Null if Python has no such exception that takes a message alone.
PyObject* ExceptionType(const Error& error) {
  if (error.kind() == kOSError &&
      error.message().ends_with(std::generic_category().message(ENOENT)))
    return PyExc_FileNotFoundError;
  PyObject* type = PyDict_GetItemString(PyEval_GetBuiltins(), error.kind().data());
  const bool is_plain = type != nullptr && PyExceptionClass_Check(type) &&
                        error.kind().ends_with("Error") && !error.kind().starts_with("Unicode");
  return is_plain ? type : nullptr;
}

}  // namespace

void Raise(const Error& error) {
  if (const auto* original = error.cause().as<HeldObject>()) {
    PyObject* exception = original->object;
    PyErr_Restore(Py_NewRef(Py_TYPE(exception)), Py_NewRef(exception),
                  PyException_GetTraceback(exception));
    return;
  }
  if (PyObject* type = ExceptionType(error)) {
    PyErr_Format(type, "%s", error.what());
  } else {
    PyErr_Format(PyExc_RuntimeError, "%s: %s", error.kind().data(), error.what());
  }
}

Error FromPython(const nb::python_error& error) {
  const nb::handle exception = error.value();
  if (const nb::object traceback = error.traceback())
    PyException_SetTraceback(exception.ptr(), traceback.ptr());
  const nb::object text = nb::steal(PyObject_Str(exception.ptr()));
  const char* message = text ? PyUnicode_AsUTF8(text.ptr()) : nullptr;
  PyErr_Clear();
  return {Py_TYPE(exception.ptr())->tp_name, message != nullptr ? message : "",
          make_object<HeldObject>(exception)};
}

}  // namespace ferrule::python
