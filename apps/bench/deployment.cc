#include "deployment.h"

#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <memory>
#include <vector>

#include "ferrule/c_api.h"
#include "ferrule/ferrule.h"
#include "ferrule/tooling/npy.h"
#include "module/file.h"

namespace bench {
namespace {

using ferrule::NDArray;

std::vector<NDArray> ReadInputs(const std::string& folder) {
  std::vector<NDArray> inputs;
  for (std::string path;
       std::filesystem::exists(path = ferrule::StrCat(folder, "/in", inputs.size(), ".npy"));) {
    size_t offset = 0;
    inputs.push_back(NDArray::CopyOf(ferrule::ReadNpy(ferrule::ReadFile(path), &offset)));
  }
  return inputs;
}

// As TVM's own deployment examples read their files.
std::string Slurp(const std::string& path) {
  std::string content(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(content.data(), std::ssize(content));
  return content;
}

// Ferrule through its C interface. It is left to the end of the process.
Run LoadInC(const std::string& path, const std::vector<NDArray>& inputs) {
  const auto check = [](FerruleStatus status) {
    if (status != kFerruleOk) ferrule::Throw(ferrule::kRuntimeError, FerruleLastError());
  };
  FerruleModel* model = nullptr;
  FerruleExecutor* executor = nullptr;
  check(FerruleModelLoad(path.c_str(), nullptr, &model));
  check(FerruleExecutorCreate(model, &executor));
  return [=, kept = inputs, tensors = std::vector<DLTensor>(inputs.begin(), inputs.end())] {
    const DLTensor* outputs = nullptr;
    check(FerruleExecutorRun(executor, tensors.data(), tensors.size(), &outputs, nullptr));
  };
}

#define CALL_TVM(name, ...) \
  Check(reinterpret_cast<decltype(&(name))>(dlsym(library_, #name))(__VA_ARGS__))

// The real runtime, through its C interface.
class ClassicTvm {
 public:
  explicit ClassicTvm(const std::string& path)
      : library_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) ferrule::Throw(ferrule::kOSError, dlerror());
    call_ = reinterpret_cast<decltype(call_)>(dlsym(library_, "TVMFuncCall"));
  }

  void* LoadExecutor(const std::string& folder) const {
    void* module = nullptr;
    CALL_TVM(TVMModLoadFromFile, (folder + "/model.so").c_str(), "so", &module);
    if (!std::filesystem::exists(folder + "/model.json"))
      return Call(Function(module, "default"), {{.v_device = ferrule::kCpu}}, {kDLDevice});

    const std::string json = Slurp(folder + "/model.json");
    const std::string params = Slurp(folder + "/model.params");
    TVMByteArray bytes = {params.data(), params.size()};
    void* create = nullptr;
    CALL_TVM(TVMFuncGetGlobal, "tvm.graph_executor.create", &create);
    void* executor = Call(create, {{.v_str = json.c_str()}, {.v_handle = module}, {kDLCPU}, {0}},
                          {kTVMStr, kTVMModuleHandle, kDLInt, kDLInt});
    Call(Function(executor, "load_params"), {{.v_handle = &bytes}}, {kTVMBytes});
    return executor;
  }

  Run Bind(void* executor, const std::vector<NDArray>& inputs) const {
    for (size_t i = 0; i < inputs.size(); ++i) {
      DLTensor tensor = inputs[i].tensor();
      Call(Function(executor, "set_input"), {{static_cast<int64_t>(i)}, {.v_handle = &tensor}},
           {kDLInt, kTVMDLTensorHandle});
    }
    return [*this, run = Function(executor, "run")] { Call(run, {}, {}); };
  }

 private:
  void Check(int status) const {
    if (status != 0)
      ferrule::Throw(ferrule::kRuntimeError,
                     reinterpret_cast<const char* (*)()>(dlsym(library_, "TVMGetLastError"))());
  }

  void* Function(void* module, const char* name) const {
    void* function = nullptr;
    CALL_TVM(TVMModGetFunction, module, name, 0, &function);
    return function;
  }

  void* Call(void* function, std::vector<TVMValue> values, std::vector<int> codes) const {
    TVMValue result{};
    int code = 0;
    Check(call_(function, values.data(), codes.data(), static_cast<int>(values.size()), &result,
                &code));
    return result.v_handle;
  }

  void* library_;
  decltype(&TVMFuncCall) call_ = nullptr;
};

}  // namespace

Load PrepareToLoad(const std::string& runtime, const std::string& folder) {
  const std::vector<NDArray> inputs = ReadInputs(folder);
  if (runtime == "ferrule_c")
    return [=] { return [run = LoadInC(folder + "/model.so", inputs)] { return run; }; };
  if (runtime == "ferrule") {
    const bool is_packed = std::filesystem::exists(folder + "/model.frl");
    return [=] {
      const auto executor = std::make_shared<ferrule::Executor>(
          ferrule::Model::Load(folder + (is_packed ? "/model.frl" : "/model.so")).CreateExecutor());
      return [=]() -> Run { return [=] { executor->Run(inputs); }; };
    };
  }
  return [=, tvm = ClassicTvm(runtime)] {
    return [=, executor = tvm.LoadExecutor(folder)] { return tvm.Bind(executor, inputs); };
  };
}

}  // namespace bench
