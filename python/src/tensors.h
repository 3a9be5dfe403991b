// Python's arrays as tensors, and ours as NumPy's.
#ifndef FERRULE_PYTHON_SRC_TENSORS_H_
#define FERRULE_PYTHON_SRC_TENSORS_H_

#include <algorithm>
#include <vector>

#include "device/staged_tensor.h"
#include "numpy_api.h"
#include "values.h"

namespace ferrule::python {

// The copies that stand in, during one call, for arrays that cannot be shared.
class StandIns {
 public:
  // `target` is where changes go; null if the array is read-only.
  NDArray Add(const NDArray& values, nb::object target);

  bool has_read_only() const {
    return std::ranges::any_of(entries_, [](const Entry& entry) { return !entry.target; });
  }

  // Call it after the callee has returned. Throws if that wrote to a read-only array.
  void WriteBack() const {
    if (!entries_.empty()) WriteBackEach();
  }

 private:
  struct Entry {
    StagedTensor staged;
    nb::object target;
  };

  void WriteBackEach() const;

  std::vector<Entry> entries_;
};

// Shares the memory of a NumPy array or of anything with `__dlpack__`; null if `value` is neither.
// One that is read-only, or laid out as no tensor can be, gives a copy.
NDArray ToTensor(nb::handle value, StandIns* stand_ins);

// The usual cases of that, made quickly, or null. Give the result to EndLoan.
NDArrayNode* Borrow(PyObject* value);
void EndLoan(NDArrayNode* node);

DataType DataTypeOf(PyArray_Descr* descriptor);

// -1 if NumPy lacks the type, or has it only through ml_dtypes.
int NumpyTypeNumber(DataType dtype);

// Shares the memory.
nb::object ToNumpy(const NDArray& tensor);

}  // namespace ferrule::python

#endif  // FERRULE_PYTHON_SRC_TENSORS_H_
