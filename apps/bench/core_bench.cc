#include "ferrule/core.h"
#include "operations.h"

namespace {

struct Ferrule {
  using Tensor = ferrule::NDArray;
  using TensorParameter = const DLTensor*;
  using Name = std::string;
  using Error = ferrule::Error;

  static ferrule::PackedFunc MakeFunction(auto body) { return body; }
  static int64_t ToInt(const ferrule::Any& result) { return result.As<int64_t>(); }
  static Tensor MakeTensor() { return Tensor::Empty({4, 4}, ferrule::DataType::Float(32)); }
  static void SetGlobal(const std::string& name, const ferrule::PackedFunc& function) {
    ferrule::Registry::Register(name, function);
  }
  static bool GetGlobal(const std::string& name) { return ferrule::Registry::Get(name) != nullptr; }
  static bool FindGlobal(const std::string& name) {
    return ferrule::Registry::Find(name).defined();
  }
  static ferrule::Module LoadModule(const std::string& path) {
    return ferrule::Module::LoadFromFile(path);
  }
  static bool GetFunction(const ferrule::Module& module, const Name& name) {
    return module.GetFunction(name).defined();
  }
  static void Fail(int64_t value) { ferrule::Throw(ferrule::kValueError, "bad value ", value); }
};

void RegisterPlainCalls() {
  static auto* add = +[](int64_t a, int64_t b, int64_t c) { return a + b + c; };
  bench::Register("call_ints/pointer", [](int64_t i) { return bench::Opaque(add)(i, i, i); });

  static auto* ranks = +[](const DLTensor* a, const DLTensor* b, const DLTensor* c) -> int64_t {
    return a->ndim + b->ndim + c->ndim;
  };
  static const std::array storage = {Ferrule::MakeTensor(), Ferrule::MakeTensor(),
                                     Ferrule::MakeTensor()};
  static std::array tensors = {&storage[0].tensor(), &storage[1].tensor(), &storage[2].tensor()};
  bench::Register("call_tensors/pointer",
                  [](int64_t) { return bench::Opaque(ranks)(tensors[0], tensors[1], tensors[2]); });
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  benchmark::Initialize(&argc, argv);
  RegisterPlainCalls();
  bench::RegisterOperations<Ferrule>("ferrule", BENCH_KERNELS);
#ifdef BENCH_TVM_FFI_KERNELS
  bench::RegisterTvmFfi(BENCH_TVM_FFI_KERNELS);
#endif
  benchmark::RunSpecifiedBenchmarks();
}
