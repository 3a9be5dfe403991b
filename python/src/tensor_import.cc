#include <array>

#include "device/compact_layout.h"
#include "device/versioned_dlpack.h"
#include "objects.h"
#include "tensors.h"

namespace ferrule::python {
namespace {

constexpr int kHighestLentRank = 8;

// A tensor over a Python object's memory. Those that no callee kept are used again.
struct LentNode final : NDArrayNode {
  ~LentNode() { ReleaseAnywhere(lender); }

  PyObject* lender = nullptr;
  LentNode* next_spare = nullptr;
  std::array<int64_t, 2 * kHighestLentRank> dimensions;
};

LentNode* spare_nodes = nullptr;  // Guarded by the GIL.

[[gnu::always_inline]] inline LentNode* Lend(PyObject* lender, void* data, ShapeView shape,
                                             DLDataType dtype) {
  LentNode* node = spare_nodes != nullptr ? std::exchange(spare_nodes, spare_nodes->next_spare)
                                          : make_object<LentNode>().release();
  node->lender = Py_NewRef(lender);
  node->tensor = LayOutCompactly(shape, dtype, kCpu, node->dimensions.data());
  node->tensor.data = data;
  return node;
}

// By NumPy's type number; those with no bits have no equivalent.
constexpr auto kNumpyTypes = [] {
  std::array<DataType, NPY_HALF + 1> types{};
  types[NPY_BOOL] = DataType::Bool();
  for (int i = NPY_BYTE; i <= NPY_ULONGLONG; ++i) {
    const auto bits = static_cast<uint8_t>(8 << std::min((i - NPY_BYTE) / 2, 3));
    types[i] = (i - NPY_BYTE) % 2 == 0 ? DataType::Int(bits) : DataType::UInt(bits);
  }
  types[NPY_HALF] = DataType::Float(16);
  types[NPY_FLOAT] = DataType::Float(32);
  types[NPY_DOUBLE] = DataType::Float(64);
  types[NPY_CFLOAT] = {DataType::kComplex, 64};
  types[NPY_CDOUBLE] = {DataType::kComplex, 128};
  return types;
}();

ShapeView ShapeOfArray(PyArrayObject* array) {
  return {PyArray_DIMS(array), static_cast<size_t>(PyArray_NDIM(array))};
}

// The start of the table of C functions through which a DLPack producer can be asked directly.
struct ExchangeApi {
  uint32_t major_version;
  uint32_t minor_version;
  const void* previous;
  std::array<void*, 3> other_functions;
  int (*describe)(void* object, DLTensor* tensor);
};

// Only PyTorch's plain tensors are asked: the table cannot say that memory is read-only.
const ExchangeApi* ExchangeApiOf(PyTypeObject* type) {
  static PyTypeObject* known_type = nullptr;
  static const ExchangeApi* known_api = nullptr;
  if (type == known_type) return known_api;
  if (known_type != nullptr || std::string_view(type->tp_name) != "Tensor") return nullptr;
  const nb::handle cls = reinterpret_cast<PyObject*>(type);
  if (!nb::getattr(cls, "__module__", nb::none()).equal(nb::str("torch"))) return nullptr;
  known_type = reinterpret_cast<PyTypeObject*>(cls.inc_ref().ptr());
  constexpr const char* kName = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(cls, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), kName) == 0) return nullptr;
  const auto* api = static_cast<const ExchangeApi*>(PyCapsule_GetPointer(capsule.ptr(), kName));
  return known_api = api->major_version == 1 && api->describe != nullptr ? api : nullptr;
}

NDArrayNode* BorrowThroughExchange(PyObject* value) {
  const ExchangeApi* api = ExchangeApiOf(Py_TYPE(value));
  if (api == nullptr) return nullptr;
  DLTensor tensor;
  if (api->describe(value, &tensor) != 0) {
    PyErr_Clear();  // `__dlpack__` will say what is wrong.
    return nullptr;
  }
  // A complex tensor may be lazily conjugated, which only `__dlpack__` notices.
  const bool is_usual = tensor.ndim <= kHighestLentRank && tensor.data != nullptr &&
                        tensor.dtype.code != DataType::kComplex && IsCompactOnCpu(tensor);
  return is_usual ? Lend(value, DataOf(tensor), ShapeOf(tensor), tensor.dtype) : nullptr;
}

NDArray CopyUnlessShared(NDArray tensor, bool is_shared, nb::handle target, StandIns* stand_ins) {
  if (is_shared) return tensor;
  return stand_ins != nullptr ? stand_ins->Add(tensor, nb::borrow(target))
                              : NDArray::CopyOf(tensor);
}

NDArray FromNumpy(nb::handle value, StandIns* stand_ins) {
  auto* const original = reinterpret_cast<PyArrayObject*>(value.ptr());
  if (!PyArray_CheckExact(value.ptr()) && nb::hasattr(value, "mask") &&
      nb::hasattr(value, "filled"))
    Throw(kTypeError, "a masked array's mask would be lost; pass array.filled(...)");
  const DataType dtype = DataTypeOf(PyArray_DESCR(original));
  const auto width = static_cast<int64_t>(dtype.bytes());
  const bool is_tensor =
      PyArray_ISNOTSWAPPED(original) &&
      std::all_of(PyArray_STRIDES(original), PyArray_STRIDES(original) + PyArray_NDIM(original),
                  [&](int64_t stride) { return stride % width == 0; });
  const nb::object source =
      is_tensor ? nb::borrow(value)
                : value.attr("astype")(value.attr("dtype").attr("newbyteorder")("="), "C");
  auto* const array = reinterpret_cast<PyArrayObject*>(source.ptr());
  std::array<int64_t, NPY_MAXDIMS> strides{};
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis)
    strides[axis] = PyArray_STRIDE(array, axis) / width;
  DLTensor tensor = CompactTensor(PyArray_DATA(array), ShapeOfArray(array), dtype);
  tensor.strides = strides.data();
  const bool is_writable = PyArray_ISWRITEABLE(original);
  return CopyUnlessShared(NDArray::FromExternal(tensor, make_object<HeldObject>(source)),
                          is_tensor && is_writable, is_writable ? value : nb::handle(), stand_ins);
}

nb::object AskForCapsule(nb::handle value) {
  try {
    return value.attr("__dlpack__")(nb::arg("max_version") = nb::make_tuple(1, 1));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return value.attr("__dlpack__")();  // The protocol's way with a producer from before version 1.
}

NDArray FromDlpack(nb::handle value, StandIns* stand_ins) {
  const nb::object capsule = AskForCapsule(value);
  const bool is_versioned = PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0;
  void* managed =
      PyCapsule_GetPointer(capsule.ptr(), is_versioned ? "dltensor_versioned" : "dltensor");
  if (managed == nullptr) throw nb::python_error();
  auto* const versioned = static_cast<VersionedTensor*>(managed);
  NDArray tensor = is_versioned ? FromVersioned(versioned)
                                : NDArray::FromDLPack(static_cast<DLManagedTensor*>(managed));
  PyCapsule_SetName(capsule.ptr(), is_versioned ? "used_dltensor_versioned" : "used_dltensor");
  // An older capsule cannot say, and NumPy takes that for read-only too.
  const bool is_writable =
      is_versioned &&
      (versioned->flags & (VersionedTensor::kReadOnly | VersionedTensor::kIsCopy)) == 0;
  return CopyUnlessShared(std::move(tensor), is_writable, {}, stand_ins);
}

}  // namespace

NDArray StandIns::Add(const NDArray& values, nb::object target) {
  return entries_.emplace_back(Entry{StagedTensor(values), std::move(target)}).staged.copy();
}

void StandIns::WriteBackEach() const {
  for (const auto& [staged, target] : entries_) {
    if (!staged.changed()) continue;
    if (!target) {
      Throw(kValueError, "the call wrote to an array of ", DescribeTensor(staged.copy()),
            " that is read-only; the array is unchanged");
    }
    target[nb::ellipsis()] = ToNumpy(staged.copy());
  }
}

DataType DataTypeOf(PyArray_Descr* descriptor) {
  const size_t number = descriptor->type_num;
  if (number < kNumpyTypes.size() && kNumpyTypes[number].bits != 0) return kNumpyTypes[number];
  const String name = ToValue(nb::handle(reinterpret_cast<PyObject*>(descriptor)).attr("name"));
  const bool is_from_ml_dtypes = name == "bfloat16" || name.view().starts_with("float8_");
  if (!is_from_ml_dtypes) Throw(kTypeError, "no tensor can hold the NumPy type ", Quote(name));
  return DataType::Parse(name);
}

int NumpyTypeNumber(DataType dtype) {
  const auto* found = std::ranges::find(kNumpyTypes, dtype);
  return found != kNumpyTypes.end() && dtype.bits != 0
             ? static_cast<int>(found - kNumpyTypes.begin())
             : -1;
}

NDArrayNode* Borrow(PyObject* value) {
  if (!PyArray_CheckExact(value)) return BorrowThroughExchange(value);
  auto* const array = reinterpret_cast<PyArrayObject*>(value);
  const size_t number = PyArray_TYPE(array);
  const bool is_usual = PyArray_CHKFLAGS(array, NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_WRITEABLE) &&
                        PyArray_ISNOTSWAPPED(array) && PyArray_NDIM(array) <= kHighestLentRank &&
                        number < kNumpyTypes.size() && kNumpyTypes[number].bits != 0;
  return is_usual ? Lend(value, PyArray_DATA(array), ShapeOfArray(array), kNumpyTypes[number])
                  : nullptr;
}

void EndLoan(NDArrayNode* node) {
  if (node->use_count() != 1) return node->DecRef();
  auto* const lent = static_cast<LentNode*>(node);
  PyObject* const lender = std::exchange(lent->lender, nullptr);
  lent->next_spare = std::exchange(spare_nodes, lent);
  Py_DECREF(lender);
}

NDArray ToTensor(nb::handle value, StandIns* stand_ins) {
  if (const Object* node = NodeOf(value.ptr()))
    return node->IsInstance<NDArrayNode>() ? AnyView::FromObject(node).As<NDArray>() : nullptr;
  if (NDArrayNode* lent = Borrow(value.ptr())) return ObjectPtr<NDArrayNode>::Adopt(lent);
  if (PyArray_Check(value.ptr())) return FromNumpy(value, stand_ins);
  if (PyArray_IsScalar(value.ptr(), Generic))
    return FromNumpy(Checked(PyArray_FromScalar(value.ptr(), nullptr)), nullptr);
  return !PyType_Check(value.ptr()) && nb::hasattr(value, "__dlpack__")
             ? FromDlpack(value, stand_ins)
             : nullptr;
}

}  // namespace ferrule::python
