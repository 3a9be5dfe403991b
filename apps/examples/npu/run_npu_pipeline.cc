// Adds a vendor's driver from a shared library, then runs a CPU, an NPU and a CPU model as one.
#include <algorithm>
#include <array>
#include <iostream>

#include "ferrule/ferrule.h"

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: run_npu_pipeline DRIVER.so PACKAGE\n";
    return 2;
  }
  const ferrule::Module driver = ferrule::Module::LoadFromFile(argv[1]);
  ferrule::Executor executor = ferrule::Model::Load(argv[2]).CreateExecutor();

  const ferrule::NDArray input = ferrule::NDArray::Empty({4}, ferrule::DataType::Float(32));
  std::ranges::copy(std::array{0.9F, 2.2F, 3.0F, 4.4F}, input.data<float>());
  std::cout << "The weighted sum is " << *executor.Run({input})[0].data<float>() << "\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
