#ifndef FERRULE_PYTHON_SRC_CALL_ARGUMENTS_H_
#define FERRULE_PYTHON_SRC_CALL_ARGUMENTS_H_

#include "core/argument_buffer.h"
#include "objects.h"
#include "tensors.h"

namespace ferrule::python {

// The values of one call from Python, with what keeps them alive until it is over.
class CallArguments {
 public:
  explicit CallArguments(size_t count) : slots_(count) {}
  CallArguments(const CallArguments&) = delete;
  ~CallArguments() {
    for (size_t i = 0; i < count_; ++i) {
      const auto [node, is_lent] = slots_[i];
      is_lent ? EndLoan(static_cast<NDArrayNode*>(node)) : node->DecRef();
    }
  }

  [[gnu::always_inline]] AnyView Convert(PyObject* value) {
    if (PyLong_CheckExact(value)) {
      if (const std::optional<int64_t> number = SmallInteger(value))
        return TypeTraits<int64_t>::Make(*number);
    } else if (Py_TYPE(value)->tp_getattro == &GetAttribute) {
      return AnyView::FromObject(reinterpret_cast<Wrapper*>(value)->node);
    } else if (PyFloat_CheckExact(value)) {
      return TypeTraits<double>::Make(PyFloat_AS_DOUBLE(value));
    } else if (NDArrayNode* lent = Borrow(value)) {
      slots_[count_++] = {lent, true};
      return AnyView::FromPayload<const Object*>(TypeIndex::kNDArray, lent);
    }
    return Keep(ToValue(value, &stand_ins_));
  }

  // Null if `value` is no tensor. Changes to one that is not `written` may be lost.
  const DLTensor* ConvertTensor(PyObject* value, bool written) {
    if (NDArrayNode* lent = Borrow(value)) {
      slots_[count_++] = {lent, true};
      return &lent->tensor;
    }
    const AnyView tensor = Keep(ToTensor(value, written ? &stand_ins_ : nullptr));
    return tensor.is_none() ? nullptr : tensor.As<DLTensor*>();
  }

  const StandIns& stand_ins() const { return stand_ins_; }

 private:
  struct Slot {
    Object* node;
    bool is_lent;
  };

  // One of a single digit, read without a call.
  static std::optional<int64_t> SmallInteger(PyObject* value) {
    const auto* number = reinterpret_cast<PyLongObject*>(value);
#if PY_VERSION_HEX >= 0x030C0000
    if (PyUnstable_Long_IsCompact(number) != 0) return PyUnstable_Long_CompactValue(number);
#else
    if (Py_SIZE(value) == 0) return 0;
    if (Py_SIZE(value) == 1 || Py_SIZE(value) == -1)
      return Py_SIZE(value) * int64_t{number->ob_digit[0]};
#endif
    return std::nullopt;
  }

  AnyView Keep(Any value) {
    if (value.is_object()) slots_[count_++] = {value.payload<Object*>(), false};
    return value.release();
  }

  ArgumentBuffer<Slot> slots_;
  size_t count_ = 0;
  StandIns stand_ins_;
};

}  // namespace ferrule::python

#endif  // FERRULE_PYTHON_SRC_CALL_ARGUMENTS_H_
