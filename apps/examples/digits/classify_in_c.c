// Classifies one handwritten digit, in C99: classify_in_c build/lib/digits.so
#include <stdio.h>

#include "ferrule/c_api.h"
#include "seven.h"

int main(int argc, char** argv) {
  int64_t shape[] = {8, 8};
  const DLTensor image = {(void*)kPixels, {kDLCPU, 0}, 2, {kDLUInt, 8, 1}, shape, NULL, 0};
  FerruleModel* model = NULL;
  FerruleExecutor* executor = NULL;
  const DLTensor* outputs = NULL;

  const int failed = FerruleModelLoad(argc > 1 ? argv[1] : "digits.so", NULL, &model) ||
                     FerruleExecutorCreate(model, &executor) ||
                     FerruleExecutorRun(executor, &image, 1, &outputs, NULL);
  if (failed) {
    fprintf(stderr, "%s\n", FerruleLastError());
  } else {
    printf("This is a %d.\n", *(const int32_t*)outputs[0].data);
  }
  FerruleExecutorFree(executor);
  FerruleModelFree(model);
  return failed;
}
