// A plug-in that holds its own copy of the runtime.
#include "ferrule/ferrule.h"

FERRULE_REGISTER_GLOBAL("test.hook").set_body([](int value) { return value + 1; });

// Uses every process-wide table, the pool and the per-thread state. Returns 42 if all is well.
extern "C" FERRULE_API int UseRuntime(const char* model_path, const char* kernels_path) try {
  using ferrule::DataType;
  using ferrule::NDArray;
  ferrule::SetNumThreads(3);
  const auto model = ferrule::Model::LoadFromMemory(
      ferrule::SavePackageToMemory(ferrule::Model::Load(model_path).module()));
  model.CreateExecutor().Run({NDArray::Zeros({8, 8}, DataType::UInt(8))});

  const auto kernels = ferrule::Module::LoadFromFile(kernels_path);
  const NDArray x = NDArray::Zeros({8}, DataType::Float(32));
  kernels.RequireFunction("add_one")(x, x);
  const int answer =
      kernels.RequireFunction("call_hook")(40).As<int>() + static_cast<int>(x.data<float>()[7]);
  try {
    kernels.RequireFunction("fail")("on purpose");
  } catch (const ferrule::Error&) {
    return answer;
  }
  return 0;
} catch (const ferrule::Error&) {
  return 0;
}
