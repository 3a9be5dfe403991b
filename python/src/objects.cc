#include "objects.h"

#include <vector>

#include "core/type_table.h"
#include "errors.h"
#include "ferrule/core/array.h"
#include "ferrule/core/map.h"
#include "ferrule/core/reflection.h"
#include "ferrule/metadata/metadata.h"
#include "values.h"

namespace ferrule::python {

PyTypeObject* object_type = nullptr;

namespace {

// How Python sees one object type. The references are kept until the process ends.
struct Appearance {
  PyTypeObject* type = nullptr;
  PyObject* fields = nullptr;  // From names to the addresses of their readers.
};

nb::handle attached_classes;                       // By type key.
auto& appearances = *new std::vector<Appearance>;  // By type index.

[[gnu::noinline]] Appearance MakeAppearance(int32_t type_index) {
  const TypeInfo* info = FindType(type_index);
  if (info == nullptr) Throw(kTypeError, "Python has no form for ", TypeName(type_index));
  std::vector<int32_t> lineage(info->ancestors.begin(), info->ancestors.end());
  lineage.push_back(type_index);
  nb::object type = nb::borrow(reinterpret_cast<PyObject*>(object_type));
  for (const int32_t index : lineage)
    type = attached_classes.attr("get")(ToText(GetTypeInfo(index).key), type);
  nb::dict fields;
  for (const FieldInfo& field : info->fields) {
    const nb::object name = ToText(field.name);
    if (!nb::hasattr(type, name))
      fields[name] = Checked(PyLong_FromVoidPtr(const_cast<FieldInfo*>(&field)));
  }
  appearances.resize(std::max<size_t>(appearances.size(), type_index + 1));
  return appearances[type_index] = {reinterpret_cast<PyTypeObject*>(type.release().ptr()),
                                    fields.release().ptr()};
}

Appearance AppearanceOf(const Object* node) {
  const size_t index = node->type_index();
  return index < appearances.size() && appearances[index].type != nullptr
             ? appearances[index]
             : MakeAppearance(node->type_index());
}

void Destroy(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  reinterpret_cast<Wrapper*>(self)->node->DecRef();
  type->tp_free(self);
  Py_DECREF(type);
}

PyObject* Compare(PyObject* self, PyObject* other, int operation) {
  if (NodeOf(other) == nullptr || (operation != Py_EQ && operation != Py_NE))
    Py_RETURN_NOTIMPLEMENTED;
  return PyBool_FromLong((NodeOf(self) == NodeOf(other)) == (operation == Py_EQ) ? 1 : 0);
}

Py_hash_t Hash(PyObject* self) {
  return static_cast<Py_hash_t>(reinterpret_cast<uintptr_t>(NodeOf(self)) / 8);
}

nb::list ListAttributes(nb::handle self) {
  nb::list names(nb::handle(reinterpret_cast<PyObject*>(&PyBaseObject_Type)).attr("__dir__")(self));
  names.extend(nb::handle(AppearanceOf(NodeOf(self.ptr())).fields));
  return names;
}

nb::object Describe(const ObjectRef& self) {
  nb::list shown;
  for (const FieldInfo& field : ListFields(self))
    shown.append(nb::str("{}={!r}").format(ToText(field.name), ToPython(field.get(self.get()))));
  return nb::str("{}({})").format(ToText(self->GetTypeKey()), nb::str(", ").attr("join")(shown));
}

void DefineContainers(nb::module_& module) {
  module.def("length", [](const Any& container) {
    if (container.Is<MetadataArray>()) return container.As<MetadataArray>()->size();
    return container.type_index() == TypeIndex::kMap
               ? TypeTraits<Map<Any, Any>>::GetNode(container)->items().size()
               : Downcast<Ref<ArrayNode>>(container.As<ObjectRef>())->items().size();
  });
  module.def("item", [](const ObjectRef& sequence, size_t index) -> Any {
    if (const auto* array = sequence.as<MetadataArrayNode>()) return array->at(index);
    const std::span<const Any> items = Downcast<Ref<ArrayNode>>(sequence)->items();
    CheckIndex(index, items.size());
    return items[index];
  });
  module.def("map_key", [](const Ref<MapNode>& map, size_t index) {
    CheckIndex(index, map->items().size());
    return map->items()[index].first;
  });
  module.def(
      "map_value", [](const Ref<MapNode>& map, const Any& key) { return map->At(key); }, nb::arg(),
      nb::arg().none());
}

}  // namespace

PyObject* GetAttribute(PyObject* self, PyObject* name) {
  const Object* node = reinterpret_cast<Wrapper*>(self)->node;
  return Guard([&] {
    PyObject* field = PyDict_GetItemWithError(AppearanceOf(node).fields, name);
    if (field == nullptr) return nb::steal(PyObject_GenericGetAttr(self, name));
    return ToPython(static_cast<const FieldInfo*>(PyLong_AsVoidPtr(field))->get(node));
  });
}

nb::object Wrap(ObjectRef node, PyTypeObject* type) {
  if (type == nullptr) type = AppearanceOf(node.get()).type;
  nb::object wrapper = Checked(type->tp_alloc(type, 0));
  reinterpret_cast<Wrapper*>(wrapper.ptr())->node = node.release();
  return wrapper;
}

void AttachClass(std::string_view type_key, nb::handle type) {
  attached_classes[ToText(type_key)] = type;
  for (const Appearance& old : std::exchange(appearances, {})) {
    Py_XDECREF(old.fields);
    Py_XDECREF(old.type);
  }
}

void DefineObjects(nb::module_& module) {
  static PyType_Slot slots[] = {
      {Py_tp_dealloc, reinterpret_cast<void*>(&Destroy)},
      {Py_tp_getattro, reinterpret_cast<void*>(&GetAttribute)},
      {Py_tp_richcompare, reinterpret_cast<void*>(&Compare)},
      {Py_tp_hash, reinterpret_cast<void*>(&Hash)},
      {Py_tp_doc, const_cast<char*>("A runtime object, whose fields are its attributes.")},
      {}};
  static PyType_Spec spec = {
      "ferrule.Object", sizeof(Wrapper), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  const nb::handle type = Checked(PyType_FromSpec(&spec)).release();
  object_type = reinterpret_cast<PyTypeObject*>(type.ptr());
  attached_classes = nb::dict().release();
  module.attr("Object") = type;
  type.attr("__dir__") = nb::cpp_function(&ListAttributes, nb::is_method());
  type.attr("__repr__") = nb::cpp_function(&Describe, nb::is_method());
  type.attr("type_key") =
      nb::module_::import_("builtins").attr("property")(nb::cpp_function([](const ObjectRef& self) {
        return ToText(self->GetTypeKey());
      }));

  module.def("attach_class", [](const String& type_key, nb::handle attached) {
    if (PyObject_IsSubclass(attached.ptr(), reinterpret_cast<PyObject*>(object_type)) != 1)
      Throw(kTypeError, "a class for ", Quote(type_key), " must derive from ferrule.Object");
    AttachClass(type_key, attached);
  });
  DefineContainers(module);
}

}  // namespace ferrule::python
