#include "values.h"

#include <array>
#include <bit>

#include "ferrule/core/array.h"
#include "ferrule/core/map.h"
#include "ferrule/device/device_api.h"
#include "numpy_api.h"
#include "objects.h"
#include "tensors.h"

namespace ferrule::python {
namespace {

constexpr int kDeepestValue = 200;

nb::handle shape_class;
nb::handle data_type_class;
nb::handle device_class;
nb::handle pointer_class;
nb::handle mapping_class;

std::string_view ViewOf(nb::handle bytes) {
  return {PyBytes_AS_STRING(bytes.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(bytes.ptr()))};
}

String ToString(nb::handle text) {
  return ViewOf(Checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")));
}

int64_t ToInteger(nb::handle number) {
  const int64_t value = PyLong_AsLongLong(number.ptr());
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

Any FromTuple(nb::handle value, StandIns* stand_ins, int depth) {
  if (nb::isinstance(value, device_class)) {
    return std::bit_cast<Device>(
        std::array{Any(ToInteger(value[0])).As<int>(), Any(ToInteger(value[1])).As<int>()});
  }
  if (nb::isinstance(value, shape_class)) {
    std::vector<int64_t> extents;
    for (const nb::handle extent : value) extents.push_back(ToInteger(extent));
    return Shape(extents);
  }
  Array<Any> items;
  for (const nb::handle item : value) items.push_back(ToValue(item, stand_ins, depth + 1));
  return items;
}

Any FromMapping(nb::handle value, StandIns* stand_ins, int depth) {
  Map<Any, Any> map;
  for (const nb::handle item : value.attr("items")())
    map.Set(ToValue(item[0], nullptr, depth + 1), ToValue(item[1], stand_ins, depth + 1));
  return map;
}

// The conversions that are not for one of Python's own types.
Any FromOther(nb::handle value, StandIns* stand_ins, int depth) {
  PyObject* const raw = value.ptr();
  if (PyArray_IsScalar(raw, Number) || PyArray_IsScalar(raw, Bool)) {
    const nb::object item = value.attr("item")();
    if (!PyArray_IsScalar(item.ptr(), Generic)) return ToValue(item, nullptr, depth + 1);
  }
  if (PyArray_DescrCheck(raw)) return DataTypeOf(reinterpret_cast<PyArray_Descr*>(raw));
  if (NDArray tensor = ToTensor(value, stand_ins)) return tensor;
  if (nb::isinstance(value, pointer_class)) {
    const nb::object address = value.attr("value");
    return address.is_none() ? nullptr : PyLong_AsVoidPtr(address.ptr());
  }
  if (PyByteArray_Check(raw) || PyMemoryView_Check(raw))
    return Bytes(ViewOf(Checked(PyBytes_FromObject(raw))));
  if (nb::isinstance(value, mapping_class)) return FromMapping(value, stand_ins, depth);
  if (PyCallable_Check(raw) != 0) return ToFunction(value);
  Throw(kTypeError, "cannot pass a value of type ", Quote(Py_TYPE(raw)->tp_name));
}

}  // namespace

void UseValueClasses(nb::handle shape, nb::handle data_type, nb::handle device) {
  shape_class = shape.inc_ref();
  data_type_class = data_type.inc_ref();
  device_class = device.inc_ref();
  pointer_class = nb::object(nb::module_::import_("ctypes").attr("c_void_p")).release();
  mapping_class = nb::object(nb::module_::import_("collections.abc").attr("Mapping")).release();
}

Any ToValue(nb::handle value, StandIns* stand_ins, int depth) {
  PyObject* const raw = value.ptr();
  if (value.is_none()) return {};
  if (PyBool_Check(raw)) return raw == Py_True;
  if (PyLong_Check(raw)) return ToInteger(value);
  if (PyFloat_Check(raw)) return PyFloat_AS_DOUBLE(raw);
  if (const Object* node = NodeOf(raw)) return AnyView::FromObject(node);
  if (PyUnicode_Check(raw)) {
    const bool is_data_type = !PyUnicode_CheckExact(raw) && nb::isinstance(value, data_type_class);
    return is_data_type ? Any(DataType::Parse(ToString(value))) : Any(ToString(value));
  }
  if (PyBytes_Check(raw)) return Bytes(ViewOf(value));
  if (depth == kDeepestValue)
    Throw(kValueError, "containers nest past the limit of ", kDeepestValue);
  if (PyTuple_Check(raw) || PyList_Check(raw)) return FromTuple(value, stand_ins, depth);
  return FromOther(value, stand_ins, depth);
}

nb::object ToText(std::string_view text) {
  return Checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

nb::object ToPython(const AnyView& value) {
  switch (value.type_index()) {
    case TypeIndex::kNone:
      return nb::none();
    case TypeIndex::kInt:
      return Checked(PyLong_FromLongLong(value.payload<int64_t>()));
    case TypeIndex::kBool:
      return nb::bool_(value.payload<int64_t>() != 0);
    case TypeIndex::kFloat:
      return Checked(PyFloat_FromDouble(value.payload<double>()));
    case TypeIndex::kPointer:
      return pointer_class(value.payload<uintptr_t>());
    case TypeIndex::kDataType:
      return data_type_class(ToText(value.As<DataType>().name()));
    case TypeIndex::kDevice:
      return device_class(value.payload<std::array<int, 2>>()[0],
                          value.payload<std::array<int, 2>>()[1]);
    case TypeIndex::kTensorPointer:
      return Wrap(NDArray::CopyOf(*value.As<DLTensor*>()));
    case TypeIndex::kShape: {
      nb::list extents;
      for (const int64_t extent : value.As<Shape>()) extents.append(extent);
      return shape_class(extents);
    }
    default:
      break;
  }
  if (value.is_string()) return ToText(value.text());
  if (value.is_bytes()) return nb::bytes(value.text().data(), value.text().size());
  if (!value.is_object()) Throw(kTypeError, "Python has no form for ", value.Describe());
  return Wrap(GetRef(value.payload<const Object*>()));
}

}  // namespace ferrule::python
