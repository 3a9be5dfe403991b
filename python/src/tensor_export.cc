#include <array>

#include "device/versioned_dlpack.h"
#include "ferrule/device/device_api.h"
#include "objects.h"
#include "tensors.h"

namespace ferrule::python {
namespace {

PyArray_Descr* NewDescriptor(DataType dtype) {
  if (const int number = NumpyTypeNumber(dtype); number >= 0) return PyArray_DescrFromType(number);
  const std::string name = dtype.name();
  if (dtype.lanes != 1 || (dtype != DataType::BFloat(16) && !name.starts_with("float8_")))
    Throw(kTypeError, "NumPy has no type ", name);
  PyArray_Descr* descriptor = nullptr;
  const nb::object type = nb::module_::import_("ml_dtypes").attr(name.c_str());
  if (PyArray_DescrConverter(type.ptr(), &descriptor) == 0) throw nb::python_error();
  return descriptor;
}

// A consumer renames the capsule when it takes the tensor over.
template <typename Managed>
nb::object ToCapsule(Managed* managed) {
  static constexpr const char* kName =
      std::is_same_v<Managed, VersionedTensor> ? "dltensor_versioned" : "dltensor";
  PyObject* capsule = PyCapsule_New(managed, kName, [](PyObject* self) {
    if (PyCapsule_IsValid(self, kName) == 0) return;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(self, kName));
    unused->deleter(unused);
  });
  if (capsule == nullptr) managed->deleter(managed);
  return Checked(capsule);
}

nb::object Export(const NDArray& tensor, bool is_versioned, bool copy) {
  const NDArray shared = copy ? NDArray::CopyOf(tensor) : tensor;
  if (!is_versioned) return ToCapsule(shared.ToDLPack());
  VersionedTensor* managed = ToVersioned(shared);
  managed->flags = copy ? VersionedTensor::kIsCopy : 0;
  return ToCapsule(managed);
}

NDArray RequireTensor(nb::handle value) {
  if (NDArray tensor = ToTensor(value, nullptr)) return tensor;
  Throw(kTypeError, "expected an array but got ", Quote(Py_TYPE(value.ptr())->tp_name));
}

}  // namespace

nb::object ToNumpy(const NDArray& tensor) {
  if (tensor->device.device_type != kDLCPU)
    Throw(kValueError, "NumPy cannot use a tensor on the ", DeviceName(tensor->device.device_type),
          " device");
  std::array<int64_t, kMaxRank> strides;
  const auto width = static_cast<int64_t>(tensor.dtype().bytes());
  for (int axis = 0; axis < tensor->ndim; ++axis) strides[axis] = tensor->strides[axis] * width;
  nb::object array = Checked(PyArray_NewFromDescr(&PyArray_Type, NewDescriptor(tensor.dtype()),
                                                  tensor->ndim, tensor->shape, strides.data(),
                                                  tensor.data(), NPY_ARRAY_WRITEABLE, nullptr));
  if (tensor->data != nullptr &&
      PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(array.ptr()),
                            Wrap(tensor, object_type).release().ptr()) != 0)
    throw nb::python_error();
  return array;
}

void DefineTensors(nb::module_& module) {
  module.def("empty", [](const Shape& shape, const Any& dtype) {
    return NDArray::Empty(shape, dtype.As<DataType>());
  });
  module.def("share_tensor", &RequireTensor);
  module.def("copy_tensor", [](nb::handle value) { return NDArray::CopyOf(RequireTensor(value)); });
  module.def("tensor_shape", [](const NDArray& tensor) { return Shape(tensor.shape()); });
  module.def("tensor_dtype", [](const NDArray& tensor) { return Any(tensor.dtype()); });
  module.def("tensor_device", [](const NDArray& tensor) { return Any(tensor->device); });
  module.def("to_numpy", &ToNumpy);
  module.def("to_capsule", &Export);
}

}  // namespace ferrule::python
