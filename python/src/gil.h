// Taking and giving up Python's global lock.
#ifndef FERRULE_PYTHON_SRC_GIL_H_
#define FERRULE_PYTHON_SRC_GIL_H_

#include <nanobind/nanobind.h>
#include <unistd.h>

#include "ferrule/core/object.h"

namespace ferrule::python {

namespace nb = nanobind;

// While Python exits, it ends a daemon thread that wants the lock by unwinding its stack, which
// C++ frames do not survive. Calls made through this leave such a thread asleep instead.
template <typename Call>
[[gnu::noinline]] auto OrSleepAtExit(Call call) {
  struct Sleeper {
    ~Sleeper() {
      while (unwinding) pause();
    }
    bool unwinding = true;
  } sleeper;
  const auto result = call();
  sleeper.unwinding = false;
  return result;
}

inline bool PythonIsRunning() {
#if PY_VERSION_HEX >= 0x030D0000
  return Py_IsInitialized() != 0 && Py_IsFinalizing() == 0;
#else
  return Py_IsInitialized() != 0 && _Py_IsFinalizing() == 0;
#endif
}

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil() {
    OrSleepAtExit([this] { return PyEval_RestoreThread(thread_), true; });
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

// For any thread, whether it has the lock or not.
class WithGil {
 public:
  WithGil() = default;
  WithGil(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = OrSleepAtExit(&PyGILState_Ensure);
};

// Drops a reference from any thread, at any time.
inline void ReleaseAnywhere(PyObject* object) {
  if (object == nullptr || !PythonIsRunning()) return;
  const WithGil lock;
  Py_DECREF(object);
}

// A Python object that C++ holds.
struct HeldObject final : Object {
  FERRULE_OBJECT(HeldObject, Object, "python.Object");
  explicit HeldObject(nb::handle held) : object(held.inc_ref().ptr()) {}
  HeldObject(const HeldObject&) = delete;
  ~HeldObject() { ReleaseAnywhere(object); }

  PyObject* const object;
};

}  // namespace ferrule::python

#endif  // FERRULE_PYTHON_SRC_GIL_H_
