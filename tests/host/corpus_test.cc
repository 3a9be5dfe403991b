#include "support/corpus.h"

#include "ferrule/ferrule.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

class RealKernels : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (CorpusRoot().empty()) GTEST_SKIP() << "FERRULE_CORPUS is not set";
#if !defined(__x86_64__)
    GTEST_SKIP() << "these kernels are built for x86-64";
#endif
  }
  void TearDown() override { SetNumThreads(0); }

  Module Open(const std::string& name) {
    model_.name = GetParam() + "/" + name;
    return Module::LoadFromFile(model_.Path("model.so"));
  }

  // Calls with a blank output after `args`, and compares that with the recorded one.
  template <typename... Args>
  void Check(std::string_view output, const PackedFunc& function, const Args&... args) {
    const NDArray result = model_.BlankLike(output);
    function(args..., result);
    model_.Expect(output, result);
  }

  CorpusModel model_;
};

INSTANTIATE_TEST_SUITE_P(Releases, RealKernels, ::testing::Values("tvm-0.9", "tvm-0.19"));

TEST_P(RealKernels, Parallel) {
  const Module kernels = Open("kernels_parallel");
  const NDArray a = model_.Read("in0");
  const NDArray b = MisalignedFloats(ValuesOf(model_.Read("in1")));
  for (const int threads : {1, 2, 5}) {
    SetNumThreads(threads);
    Check("out0", kernels.GetFunction("vadd"), a, b);
    Check("out1", kernels.GetFunction("axpy"), a, b, 0.5, 3);
    Check("out2", kernels.GetFunction("reverse_workspace"), a, b);
    Check("out3", kernels.GetFunction("reverse_barrier"), a, b, model_.BlankLike("in0"));
  }
  EXPECT_EQ(kernels.GetFunction("add_ints")(2, 3).As<int>(), 5);
  EXPECT_ERROR(kernels.GetFunction("vadd")(a), "TypeError: calling 'vadd'");
}

TEST_P(RealKernels, CallAGlobalByName) {
  const Module kernels = Open("kernel_call_packed");
  Registry::Register(
      "demo.scale",
      [](DLTensor* from, DLTensor* to, int factor, double shift, const std::string& text) {
        EXPECT_EQ(text, "hello");
        for (int i = 0; i < 10; ++i)
          static_cast<float*>(to->data)[i] =
              static_cast<float>(double{static_cast<float*>(from->data)[i]} * factor + shift);
      },
      true);
  Check("out0", kernels.GetFunction("with_callback"), model_.Read("in0"));
}

TEST_P(RealKernels, OpenClIsUnsupportedButItsHostCodeRuns) {
  const Module kernels = Open("kernel_opencl_import");
  EXPECT_STREQ(kernels->imports()[0]->type_key(), "opencl");
  Check("out0", kernels.GetFunction("scale_cpu"), model_.Read("in0"));
  EXPECT_ERROR(Check("out0", kernels.GetFunction("scale_gpu"), model_.Read("in0")),
               "the OpenCL device is unsupported");
}

}  // namespace
}  // namespace ferrule::testing
