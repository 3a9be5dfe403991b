#include <list>

#include "call_arguments.h"
#include "ferrule/device/thread_pool.h"
#include "ferrule/model/model.h"
#include "sources.h"

namespace ferrule::python {
namespace {

// The tensors of one side of a run.
class Tensors {
 public:
  Tensors(size_t capacity, bool are_outputs)
      : values_(capacity), list_(capacity), are_outputs_(are_outputs) {}

  // `name` may be null.
  void Add(PyObject* name, PyObject* value) {
    const char* const role = are_outputs_ ? "output " : "input ";
    Py_ssize_t size = 0;
    const char* text = name != nullptr ? PyUnicode_AsUTF8AndSize(name, &size) : "";
    if (text == nullptr) throw nb::python_error();
    if (name != nullptr && size == 0) Throw(kKeyError, "no ", role, "has an empty name");
    const DLTensor* tensor = values_.ConvertTensor(value, are_outputs_);
    if (tensor == nullptr || values_.stand_ins().has_read_only()) {
      Throw(tensor == nullptr ? kTypeError : kValueError, role,
            name != nullptr ? Quote(text) : StrCat(count_),
            tensor == nullptr ? " must be an array, not a " + Quote(Py_TYPE(value)->tp_name)
                              : " is read-only");
    }
    list_[count_++] = Argument({text, static_cast<size_t>(size)}, *tensor);
  }

  Arguments get() { return std::span<const Argument>(list_.data(), count_); }
  void WriteBack() const { values_.stand_ins().WriteBack(); }

 private:
  CallArguments values_;
  ArgumentBuffer<Argument> list_;
  size_t count_ = 0;
  bool are_outputs_;
};

nb::object ToResult(const NDArray& tensor) {
  return NumpyTypeNumber(tensor.dtype()) >= 0 ? ToNumpy(tensor) : Wrap(tensor);
}

nb::object RunInto(Executor& executor, const Arguments& inputs, nb::handle out) {
  // A copy, since the caller's container may change while the lock is released.
  const bool by_name = PyDict_Check(out.ptr());
  const bool is_many = PyTuple_Check(out.ptr()) || PyList_Check(out.ptr());
  const nb::tuple items = by_name   ? nb::tuple(out.attr("items")())
                          : is_many ? nb::tuple(out)
                                    : nb::make_tuple(out);
  Tensors outputs(items.size(), true);
  for (const nb::handle item : items) {
    by_name ? outputs.Add(PyTuple_GET_ITEM(item.ptr(), 0), PyTuple_GET_ITEM(item.ptr(), 1))
            : outputs.Add(nullptr, item.ptr());
  }
  {
    const WithoutGil unlocked;
    executor.Run(inputs, outputs.get());
  }
  outputs.WriteBack();
  return nb::borrow(out);
}

nb::object Run(const Model& model, Executor& executor, PyObject* args, PyObject* keywords) {
  const auto positional = nb::borrow<nb::tuple>(args);
  Tensors inputs(positional.size() + (keywords != nullptr ? PyDict_GET_SIZE(keywords) : 0), false);
  for (const nb::handle value : positional) inputs.Add(nullptr, value.ptr());
  nb::handle out = Py_None;
  PyObject* name = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t at = 0; keywords != nullptr && PyDict_Next(keywords, &at, &name, &value) != 0;) {
    if (PyUnicode_CompareWithASCIIString(name, "out") == 0 && !model.FindInput("out")) {
      out = value;
    } else {
      inputs.Add(name, value);
    }
  }
  if (!out.is_none()) return RunInto(executor, inputs.get(), out);

  const Array<NDArray> results = [&] {
    const WithoutGil unlocked;
    return executor.Run(inputs.get());
  }();
  if (results.size() == 1) return ToResult(results[0]);
  nb::object tuple = Checked(PyTuple_New(std::ssize(results)));
  for (size_t i = 0; i < results.size(); ++i)
    PyTuple_SET_ITEM(tuple.ptr(), i, ToResult(results[i]).release().ptr());
  return tuple;
}

struct OwnExecutor {
  nb::object Call(PyObject* args, PyObject* keywords) {
    return Run(model, executor, args, keywords);
  }

  Model model;
  Executor executor;
};

// It has as many executors as it ever had callers at once. The GIL guards their list.
struct SharedModel {
  explicit SharedModel(Model loaded) : model(std::move(loaded)) {}
  SharedModel(const SharedModel&) = delete;

  nb::object Call(PyObject* args, PyObject* keywords) {
    struct Lease {
      ~Lease() { home.splice(home.begin(), held); }
      std::list<Executor>& home;
      std::list<Executor> held;
    } lease{idle, {}};
    idle.empty() ? lease.held.push_back(model.CreateExecutor())
                 : lease.held.splice(lease.held.end(), idle, idle.begin());
    return Run(model, lease.held.front(), args, keywords);
  }

  Model model;
  std::list<Executor> idle;
};

template <typename Class>
nb::type_slots CallSlot() {
  static const ternaryfunc call = [](PyObject* self, PyObject* args, PyObject* keywords) {
    return Guard([&] {
      if (!nb::inst_ready(self)) Throw(kTypeError, "the object has not been initialised");
      return nb::inst_ptr<Class>(self)->Call(args, keywords);
    });
  };
  static const PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(call)}, {}};
  return slots;
}

// `source` is an encoded path, a buffer, a dict of buffers by name, or a module.
Model Open(nb::handle source, bool is_path, const ModelOptions& options) {
  Module root;
  std::map<std::string, Bytes> files;
  Bytes content = nullptr;
  if (NodeOf(source.ptr()) != nullptr) {
    root = ToValue(source).As<Module>();
  } else if (PyDict_Check(source.ptr())) {
    for (const auto [name, buffer] : nb::borrow<nb::dict>(source))
      files[ToValue(name).As<std::string>()] = CopyOfBuffer(buffer);
  } else {
    content = CopyOfBuffer(source);
  }
  const WithoutGil unlocked;
  if (root) return Model::FromModule(root, options);
  if (is_path) return Model::Load(ToPath(content), options);
  return content ? Model::LoadFromMemory(content, options) : Model::LoadFromMemory(files, options);
}

}  // namespace

void DefineModels(nb::module_& module) {
  nb::class_<OwnExecutor>(module, "Executor", "Runs one model, for one caller at a time.",
                          CallSlot<OwnExecutor>())
      .def(
          "trim", [](OwnExecutor& self) { self.executor.Trim(); },
          "Frees the memory kept for later runs.");

  nb::class_<SharedModel>(module, "Model", CallSlot<SharedModel>())
      .def("__init__",
           [](SharedModel* self, nb::handle source, bool is_path, int max_threads,
              const String& entry, const Array<String>& output_names) {
             new (self) SharedModel(
                 Open(source, is_path,
                      {max_threads, {output_names.begin(), output_names.end()}, entry.str()}));
           })
      .def_prop_ro("inputs", [](const SharedModel& self) { return self.model.inputs(); })
      .def_prop_ro("outputs", [](const SharedModel& self) { return self.model.outputs(); })
      .def_prop_ro("metadata", [](const SharedModel& self) { return self.model.metadata(); })
      .def_prop_ro("module", [](const SharedModel& self) { return self.model.module(); })
      .def(
          "create_executor",
          [](const SharedModel& self) {
            return OwnExecutor{self.model, self.model.CreateExecutor()};
          },
          "An executor with activations, and any state, of its own.")
      .def(
          "trim",
          [](SharedModel& self) {
            if (!self.idle.empty()) self.idle.erase(std::next(self.idle.begin()), self.idle.end());
            for (Executor& executor : self.idle) executor.Trim();
          },
          "Frees the memory kept for later runs.");

  module.def("describe_tensor", [](const TensorInfo& info) {
    return String(StrCat(Escape(info->name()), ": ", info->TypeText()));
  });
  module.def("num_threads", &NumThreads, "The most threads that a parallel kernel uses.");
  module.def("set_num_threads", &SetNumThreads, nb::arg("count"), "0 restores the default.");
}

}  // namespace ferrule::python
