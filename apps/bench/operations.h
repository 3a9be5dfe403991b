// The operations that both runtimes are timed on, written once so that the loops are the same.
#ifndef FERRULE_APPS_BENCH_OPERATIONS_H_
#define FERRULE_APPS_BENCH_OPERATIONS_H_

#include <benchmark/benchmark.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>

namespace bench {

constexpr std::array<const char*, 4> kGlobalNames = {"bench.contrib.sort.argsort", "bench.add",
                                                     "bench.module.loadbinary_cuda",
                                                     "bench.builtin.alloc_tensor"};

// Hides where a value came from, so that the compiler cannot see through the call.
template <typename T>
T& Opaque(T& value) {
  T* pointer = &value;
  asm volatile("" : "+r"(pointer) : : "memory");
  return *pointer;
}

inline void Use(int64_t value) { asm volatile("" : : "r"(value) : "memory"); }

template <typename Body>
auto* Register(const std::string& name, Body body) {
  return benchmark::RegisterBenchmark(name.c_str(), [body](benchmark::State& state) {
    int64_t i = 0;
    for ([[maybe_unused]] auto iteration : state) Use(body(i++));
  });
}

// `Api` gives one runtime's way to do each thing.
template <typename Api>
void RegisterOperations(const std::string& runtime, const std::string& library_path) {
  using Tensor = typename Api::Tensor;
  const auto add = [](int64_t a, int64_t b, int64_t c) { return a + b + c; };
  static auto add_function = Api::MakeFunction(add);
  Register("call_ints/" + runtime,
           [](int64_t i) { return Api::ToInt(Opaque(add_function)(i, i, i)); });

  static auto ranks_function = Api::MakeFunction(
      [](typename Api::TensorParameter a, typename Api::TensorParameter b,
         typename Api::TensorParameter c) -> int64_t { return a->ndim + b->ndim + c->ndim; });
  static std::array<Tensor, 3> tensors = {Api::MakeTensor(), Api::MakeTensor(), Api::MakeTensor()};
  Register("call_tensors/" + runtime, [](int64_t) {
    return Api::ToInt(Opaque(ranks_function)(tensors[0], tensors[1], tensors[2]));
  });

  for (int i = 0; i < 1000; ++i) Api::SetGlobal("bench.filler." + std::to_string(i), add_function);
  for (const char* name : kGlobalNames) Api::SetGlobal(name, add_function);
  static std::array<std::string, 4> names = {kGlobalNames[0], kGlobalNames[1], kGlobalNames[2],
                                             kGlobalNames[3]};
  for (const int threads : {1, 2}) {
    Register("get_global/" + runtime, [](int64_t i) {
      return Api::GetGlobal(Opaque(names)[i % 4]);
    })->Threads(threads);
    Register("find_global/" + runtime, [](int64_t i) {
      return Api::FindGlobal(Opaque(names)[i % 4]);
    })->Threads(threads);
  }

  static auto module = Api::LoadModule(library_path);
  static typename Api::Name function_name = "identity";
  Register("module_function/" + runtime,
           [](int64_t) { return Api::GetFunction(module, Opaque(function_name)); });

  Register("small_tensor/" + runtime, [](int64_t) {
    Tensor tensor = Api::MakeTensor();
    return Opaque(tensor).defined();
  });

  static auto failing_function = Api::MakeFunction([](int64_t value) { Api::Fail(value); });
  Register("error/" + runtime, [](int64_t i) -> int64_t {
    try {
      Opaque(failing_function)(i);
    } catch (const typename Api::Error&) {
      return 1;
    }
    std::abort();
  });
}

void RegisterTvmFfi(const std::string& library_path);

}  // namespace bench

#endif  // FERRULE_APPS_BENCH_OPERATIONS_H_
