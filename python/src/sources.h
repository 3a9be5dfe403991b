// Paths and file contents, as Python gives them.
#ifndef FERRULE_PYTHON_SRC_SOURCES_H_
#define FERRULE_PYTHON_SRC_SOURCES_H_

#include <memory>
#include <string>

#include "ferrule/module/tensor_record.h"
#include "values.h"

namespace ferrule::python {

inline std::string ToPath(std::string_view encoded) {
  if (encoded.find('\0') != std::string_view::npos)
    Throw(kValueError, "the path ", Quote(encoded), " has a NUL in it");
  return std::string(encoded);
}

// A copy, since the buffer may change, and is seldom aligned.
inline Bytes CopyOfBuffer(nb::handle buffer) {
  Py_buffer view;
  if (PyObject_GetBuffer(buffer.ptr(), &view, PyBUF_SIMPLE) != 0) throw nb::python_error();
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, &PyBuffer_Release);
  return AlignedCopy({static_cast<const char*>(view.buf), static_cast<size_t>(view.len)});
}

}  // namespace ferrule::python

#endif  // FERRULE_PYTHON_SRC_SOURCES_H_
