// run_repeatedly MODEL INPUT.bin RUNS: writes the first output of each run, on each of two
// executors.
#include <fstream>
#include <iostream>

#include "ferrule/ferrule.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc != 4) return 2;
  const ferrule::Model model = ferrule::Model::Load(argv[1]);
  const ferrule::TensorInfo info = model.inputs()[0];
  const ferrule::NDArray input = ferrule::NDArray::Empty(info->shape(), info->dtype());
  std::ifstream(argv[2]).read(input.data<char>(), static_cast<std::streamsize>(input.byte_size()));
  for (int i = 0; i < 2; ++i) {
    ferrule::Executor executor = model.CreateExecutor();
    for (int run = std::stoi(argv[3]); run > 0; --run) {
      const ferrule::NDArray output = executor.Run({input})[0];
      std::cout << std::string_view(output.data<char>(), output.byte_size());
    }
  }
}
