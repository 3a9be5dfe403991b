// Classifies one handwritten digit: classify_digit build/lib/digits.so
#include <cstdint>
#include <cstdio>

#include "ferrule/ferrule.h"
#include "seven.h"

int main(int argc, char** argv) try {
  const ferrule::Model model = ferrule::Model::Load(argc > 1 ? argv[1] : "digits.so");
  ferrule::Executor executor = model.CreateExecutor();

  const ferrule::NDArray image = ferrule::NDArray::Empty({8, 8}, ferrule::DataType::UInt(8));
  image.CopyFromBytes(kPixels, sizeof(kPixels));
  const auto outputs = executor.Run({image});

  for (int i = 0; i < 64; ++i)
    std::printf("%s%s", kPixels[i] > 7 ? "##" : "  ", i % 8 == 7 ? "\n" : "");
  const int32_t digit = *outputs[0].data<int32_t>();
  std::printf("This is a %d, with probability %.3f.\n", digit, outputs[1].data<float>()[digit]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
