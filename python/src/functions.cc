// Calls from Python into packed functions, and from those back into Python.
#include <Python.h>
#include <structmember.h>

#include "call_arguments.h"
#include "ferrule/core/registry.h"

namespace ferrule::python {
namespace {

struct FunctionWrapper {
  Wrapper base;
  vectorcallfunc entry;
  bool release_gil;
};

PyObject* Call(PyObject* self, PyObject* const* args, size_t flags, PyObject* keywords) {
  return Guard([&]() __attribute__((always_inline)) {
    if (keywords != nullptr && PyTuple_GET_SIZE(keywords) != 0)
      Throw(kTypeError, "a packed function takes no keyword arguments");
    const auto& wrapper = *reinterpret_cast<FunctionWrapper*>(self);
    const auto* function = static_cast<const FunctionNode*>(wrapper.base.node);
    const auto count = static_cast<int32_t>(PyVectorcall_NARGS(flags));
    CallArguments arguments(count);
    ArgumentBuffer<AnyView> buffer(count);
    AnyView* const views = buffer.data();
    for (int32_t i = 0; i < count; ++i) views[i] = arguments.Convert(args[i]);
    Any result;
    if (wrapper.release_gil) {
      const WithoutGil unlocked;
      function->throwing_entry(function, views, count, &result);
    } else {
      function->throwing_entry(function, views, count, &result);
    }
    arguments.stand_ins().WriteBack();
    if (result.is_none()) return nb::borrow(Py_None);
    return ToPython(result);
  });
}

PyObject* Allocate(PyTypeObject* type, Py_ssize_t items) {
  auto* wrapper = reinterpret_cast<FunctionWrapper*>(PyType_GenericAlloc(type, items));
  if (wrapper == nullptr) return nullptr;
  wrapper->entry = &Call;
  wrapper->release_gil = true;
  return &wrapper->base.head;
}

// Python may keep a tensor for as long as it likes, so a borrowed one is passed as a copy.
Any CallPython(PyObject* callable, PackedArgs args) {
  std::vector<StagedTensor> staged;
  ArgumentBuffer<nb::object> objects(args.size());
  for (size_t i = 0; i < args.size(); ++i) {
    const bool is_borrowed = args[i].type_index() == TypeIndex::kTensorPointer;
    objects[i] = is_borrowed ? Wrap(staged.emplace_back(*args[i].As<DLTensor*>()).copy())
                             : ToPython(args[i]);
  }
  static_assert(sizeof(nb::object) == sizeof(void*));
  const nb::object result = Checked(OrSleepAtExit([&] {
    return PyObject_Vectorcall(callable, reinterpret_cast<PyObject**>(objects.data()), args.size(),
                               nullptr);
  }));
  for (const StagedTensor& tensor : staged) tensor.WriteBackIfChanged();
  return ToValue(result);
}

}  // namespace

PackedFunc ToFunction(nb::handle callable) {
  return [held = make_object<HeldObject>(callable)](PackedArgs args, Any* result) {
    if (!PythonIsRunning())
      Throw(kRuntimeError, "cannot call a Python function while Python exits");
    const WithGil lock;
    try {
      *result = CallPython(held->object, args);
    } catch (const nb::python_error& error) {
      throw FromPython(error);
    }
  };
}

void DefineFunctions(nb::module_& module) {
  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(FunctionWrapper, entry), READONLY, nullptr},
      {"release_gil", T_BOOL, offsetof(FunctionWrapper, release_gil), 0,
       "Whether other Python threads run during a call. Turn it off only for a short function "
       "that does not call Python from other threads."},
      {}};
  static PyType_Slot slots[] = {{Py_tp_alloc, reinterpret_cast<void*>(&Allocate)},
                                {Py_tp_call, reinterpret_cast<void*>(&PyVectorcall_Call)},
                                {Py_tp_members, members},
                                {Py_tp_doc, const_cast<char*>("A packed function.")},
                                {}};
  static PyType_Spec spec = {
      "ferrule.Function", sizeof(FunctionWrapper), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  const nb::object type =
      Checked(PyType_FromSpecWithBases(&spec, reinterpret_cast<PyObject*>(object_type)));
  module.attr("Function") = type;
  AttachClass("ffi.Function", type);
  type.attr("__repr__") = nb::cpp_function(
      [](const PackedFunc& self) {
        return ToText(StrCat("<ferrule.Function ", Quote(self->name()), ">"));
      },
      nb::is_method());

  module.def("find_global", [](const String& name, bool required) {
    return required ? Registry::Require(name) : Registry::Find(name);
  });
  module.def("register_global",
             [](const String& name, const PackedFunc& function, bool can_override) {
               Registry::Register(name, function, can_override);
             });
  module.def("remove_global", [](const String& name) { return Registry::Remove(name); });
  module.def("list_globals", &Registry::ListNames);
}

}  // namespace ferrule::python
