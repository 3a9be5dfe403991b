// count_allocations MODEL INPUTS [OUTPUT]: prints how often warm runs allocate, of any kind.
#include <cstdio>

#include "ferrule/c_api.h"
#include "ferrule/ferrule.h"
#include "ferrule/tooling/outputs.h"
#include "ferrule/tooling/values.h"
#include "support/support.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace ferrule;         // NOLINT(google-build-using-namespace)
  static std::atomic<size_t> tensors = 0;
  const FerruleAllocator counting = {[](void*, size_t bytes, size_t alignment) {
                                       ++tensors;
                                       return std::aligned_alloc(
                                           alignment, (bytes / alignment + 1) * alignment);
                                     },
                                     [](void*, void* memory) { std::free(memory); }, nullptr};
  FerruleSetAllocator(&counting);

  const Model model = Model::Load(argv[1]);
  std::vector<NDArray> inputs;
  for (const ParsedValue& input :
       ParseValues(std::vector<std::string>{argv[2]}, Slots::ForInputs(model)))
    inputs.push_back(input.value);
  Executor executor = model.CreateExecutor();
  Array<NDArray> results;
  const auto run_twice = [&] {
    for (int i = 0; i < 2; ++i) results = executor.Run(inputs);
  };
  run_twice();
  run_twice();
  tensors = 0;
  const size_t objects = ferrule::testing::CountAllocations(run_twice);
  std::printf("%zu\n", objects + tensors);
  if (argc > 3)
    OutputPlan(std::vector<std::string>{argv[3]}, {}, "OUTPUT")
        .Deliver(std::vector<Any>{results[0]}, 0);
}
