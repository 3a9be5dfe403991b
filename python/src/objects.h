// The Python type that stands for any of our objects.
#ifndef FERRULE_PYTHON_SRC_OBJECTS_H_
#define FERRULE_PYTHON_SRC_OBJECTS_H_

#include "ferrule/core/function.h"
#include "gil.h"

namespace ferrule::python {

struct Wrapper {
  PyObject head;
  Object* node;
};

// Its instances' attributes are the fields of their nodes.
PyObject* GetAttribute(PyObject* self, PyObject* name);

extern PyTypeObject* object_type;

// The node that `value` stands for, or null if it is not one of ours.
inline Object* NodeOf(PyObject* value) {
  const bool is_ours =
      Py_TYPE(value)->tp_getattro == &GetAttribute || PyObject_TypeCheck(value, object_type);
  return is_ours ? reinterpret_cast<Wrapper*>(value)->node : nullptr;
}

// An instance of `type`, or by default of the class attached to the node's type or its nearest
// ancestor.
nb::object Wrap(ObjectRef node, PyTypeObject* type = nullptr);

void AttachClass(std::string_view type_key, nb::handle type);

void DefineObjects(nb::module_& module);
void DefineFunctions(nb::module_& module);
void DefineTensors(nb::module_& module);
void DefineModules(nb::module_& module);
void DefineModels(nb::module_& module);

}  // namespace ferrule::python

#endif  // FERRULE_PYTHON_SRC_OBJECTS_H_
