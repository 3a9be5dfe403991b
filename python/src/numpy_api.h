// NumPy's C interface, whose table of functions extension.cc fills in.
#ifndef FERRULE_PYTHON_SRC_NUMPY_API_H_
#define FERRULE_PYTHON_SRC_NUMPY_API_H_

#include <nanobind/nanobind.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL ferrule_numpy_api
#ifndef FERRULE_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>
#include <numpy/arrayscalars.h>

#endif  // FERRULE_PYTHON_SRC_NUMPY_API_H_
