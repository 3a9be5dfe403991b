// A program that holds both the runtime and the model, and opens no file.
#include <cstdio>

#include "ferrule/ferrule.h"
#include "seven.h"

int main() try {
  const auto model = ferrule::Model::FromModule(ferrule::Module::SystemLib("digits_"));
  const auto outputs = model.CreateExecutor().Run(
      {ferrule::CompactTensor(kPixels, {8, 8}, ferrule::DataType::UInt(8))});
  std::printf("This is a %d.\n", *outputs[0].data<int32_t>());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
