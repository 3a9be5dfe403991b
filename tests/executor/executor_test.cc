#include <latch>
#include <thread>

#include "device/call_context.h"
#include "ferrule/ferrule.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

using ::testing::ElementsAre;

NDArray Square() { return NDArray::Zeros({2, 2}, DataType::Float(32)); }

class Aot : public ::testing::Test {
 protected:
  Executor executor_ = Model::Load(Fixture("aot_model")).CreateExecutor();
  NDArray a_ = Floats({5, 6, 7, 8});
  NDArray b_ = Floats({1, 2, 3, 5});
};

TEST_F(Aot, TakesInputsByPositionOrName) {
  for (const Array<NDArray>& outputs :
       {executor_.Run({a_, b_}), executor_.Run({{"b", b_}, {"a:0", a_}}),
        executor_.Run({b_, {"a_0", a_}}), executor_.Run(std::vector{a_, b_}),
        executor_.Run(Array<NDArray>{a_, b_})}) {
    EXPECT_THAT(ValuesOf(outputs[0]), ElementsAre(6, 8, 10, 13));
    EXPECT_THAT(ValuesOf(outputs[2]), ElementsAre(4, 4, 4, 3));
  }
}

TEST_F(Aot, FillsAnOutputThatTheCodeLeavesUnwritten) {
  EXPECT_THAT(ValuesOf(executor_.Run({a_, b_})[1]), ElementsAre(4, 4, 4, 3));
  EXPECT_THAT(ValuesOf(executor_.Run({b_, a_})[1]), ElementsAre(-4, -4, -4, -3));
}

TEST_F(Aot, WrongInputsSayWhatWasExpected) {
  EXPECT_ERROR(
      executor_.Run({a_}),
      "input 'b' is missing: the model has 2 inputs, 'a_0' (float32[4]), 'b' (float32[4])");
  EXPECT_ERROR(executor_.Run({a_, b_, b_}), "got 3 inputs but the model has 2 inputs");
  EXPECT_ERROR(executor_.Run({a_, {"c", b_}}), "KeyError: there is no input named 'c'");
  EXPECT_ERROR(executor_.Run({{"b", a_}, {"b", b_}}), "'b' is given twice");
  EXPECT_ERROR(executor_.Run({a_, Square()}),
               "input 'b' has the wrong shape: expected float32[4] but got float32[2, 2]");
  EXPECT_ERROR(executor_.Run({a_, b_.CreateView({4}, DataType::Int(32))}),
               "wrong dtype: expected float32[4] but got int32[4]");
  EXPECT_ERROR(executor_.Run({a_, NDArray()}), "the NDArray is null");
  EXPECT_ERROR(executor_.Run({a_, b_}, {Floats({0, 0, 0, 0})}), "output 'output1' is missing");
  EXPECT_THAT(ValuesOf(executor_.Run({a_, b_})[0]), ElementsAre(6, 8, 10, 13));
}

TEST_F(Aot, AnyLayoutGivesTheRightAnswer) {
  for (const auto make : {Floats, MisalignedFloats, StridedFloats}) {
    const NDArray sum = make({0, 0, 0, 0});
    executor_.Run({make({5, 6, 7, 8}), make({1, 2, 3, 5})}, {sum, Square(), Square()});
    EXPECT_THAT(ValuesOf(sum), ElementsAre(6, 8, 10, 13));
  }
}

TEST_F(Aot, AnOutputMayOverlapAnInputButNotAnotherOutput) {
  const NDArray difference = Square();
  executor_.Run({a_, b_}, {a_, Square(), difference});
  EXPECT_THAT(ValuesOf(a_), ElementsAre(6, 8, 10, 13));
  EXPECT_THAT(ValuesOf(difference), ElementsAre(4, 4, 4, 3));
  EXPECT_ERROR(executor_.Run({a_, b_}, {a_, difference, difference}),
               "'output1' and 'output2' overlap");
}

TEST_F(Aot, ResultsSurviveLaterRuns) {
  const NDArray kept = executor_.Run({a_, b_})[0];
  const NDArray view = executor_.Run({a_, a_})[0].CreateView({1}, DataType::Float(32));
  NDArray fed_back = b_;
  for (int i = 0; i < 5; ++i) fed_back = executor_.Run({fed_back, b_})[0];
  EXPECT_THAT(ValuesOf(kept), ElementsAre(6, 8, 10, 13));
  EXPECT_THAT(ValuesOf(view), ElementsAre(10));
  EXPECT_THAT(ValuesOf(fed_back), ElementsAre(6, 12, 18, 30));
}

TEST_F(Aot, WarmRunsAllocateNothing) {
  const NDArray strided = StridedFloats({1, 2, 3, 4});
  const std::vector<NDArray> outputs = {MisalignedFloats({0, 0, 0, 0}), Square(), Square()};
  Array<NDArray> held;
  const auto run = [&] {
    held = executor_.Run({a_, {"b", strided}});
    executor_.Run({{"a:0", a_}, b_}, outputs);
  };
  run();
  run();
  EXPECT_EQ(CountAllocations([&] {
              for (int i = 0; i < 100; ++i) run();
            }),
            0);
}

// A model with no inputs or outputs whose entry is `entry`.
class ScriptedNode : public ModuleNode {
 public:
  explicit ScriptedNode(PackedFunc entry) : entry_(std::move(entry)) {}
  const char* type_key() const override { return "scripted"; }

 protected:
  PackedFunc FindFunction(std::string_view name) override {
    static constexpr TVMMetadata kRaw = {.version = 1, .mod_name = "m"};
    if (name == "get_metadata") return [] { return Metadata(&kRaw); };
    return name == "m___tvm_main__" ? entry_ : nullptr;
  }

 private:
  PackedFunc entry_;
};

TEST(Executor, ASecondThreadGetsAnError) {
  std::latch entered(1);
  std::latch refused(1);
  Executor executor = Model::FromModule(make_object<ScriptedNode>([&] {
                        entered.count_down();
                        refused.wait();
                      })).CreateExecutor();
  const std::jthread first([&] { executor.Run({}); });
  entered.wait();
  EXPECT_ERROR(executor.Run({}), "already in use");
  refused.count_down();
}

TEST(Executor, AppliesTheModelsThreadLimit) {
  int limit = 0;
  const Module module =
      make_object<ScriptedNode>([&] { limit = CallContext::OfThisThread().max_threads; });
  Model::FromModule(module, {.max_threads = 3}).CreateExecutor().Run({});
  EXPECT_EQ(limit, 3);
  EXPECT_EQ(CallContext::OfThisThread().max_threads, 0);
}

TEST(Model, AKernelLibraryIsNotOne) {
  EXPECT_ERROR(Model::Load(Fixture("kernels")), "not a model but a plain library");
}

TEST(Model, ExecutorsRunSideBySide) {
  const Model model = Model::Load(Fixture("digits"));
  const NDArray blank = NDArray::Zeros({8, 8}, DataType::UInt(8));
  const std::vector<float> expected = ValuesOf(model.CreateExecutor().Run({blank})[1]);
  RunOnThreads(4, [&](int) {
    Executor executor = model.CreateExecutor();
    for (int i = 0; i < 200; ++i) ASSERT_EQ(ValuesOf(executor.Run({blank})[1]), expected);
  });
}

class FunctionTable : public Aot {
 protected:
  template <typename... Args>
  Any Call(std::string_view name, const Args&... args) {
    return module_.RequireFunction(name)(args...);
  }

  Module module_ = Registry::Require("tvm.aot_executor.create")(
      Module::LoadFromFile(Fixture("aot_model")), kCpu);
};

TEST_F(FunctionTable, WorksAsInTvm) {
  EXPECT_EQ(Call("get_num_inputs").As<int>(), 2);
  EXPECT_EQ(Call("get_num_outputs").As<int>(), 3);
  EXPECT_EQ(Call("get_input_index", "a:0").As<int>(), 0);
  EXPECT_EQ(Call("get_input_index", "c").As<int>(), -1);
  EXPECT_EQ(Call("get_input_name", 1).As<String>(), "b");
  const NDArray live = Call("get_output", 0);
  Call("set_input", "a:0", a_);
  EXPECT_ERROR(Call("run"), "input 'b' is missing");
  Call("get_input", 1).As<NDArray>().CopyFrom(b_);
  Call("run");
  EXPECT_THAT(ValuesOf(live), ElementsAre(6, 8, 10, 13));
  Call("get_output", 0, a_);
  EXPECT_EQ(ValuesOf(a_), ValuesOf(live));
  EXPECT_ERROR(Call("get_output", 3), "there is no output 3");
  EXPECT_ERROR(Call("set_input", -1, a_), "there is no input -1");
  EXPECT_ERROR(Call("set_input", "b", Square()), "wrong shape");
}

TEST_F(FunctionTable, BindsWithoutCopying) {
  const NDArray sum = Floats({0, 0, 0, 0});
  Call("set_input_zero_copy", 0, a_);
  Call("set_input_zero_copy", "b", &b_.tensor());
  Call("set_output_zero_copy", "output0", sum);
  *a_.data<float>() = 100;
  Call("run");
  EXPECT_THAT(ValuesOf(sum), ElementsAre(101, 8, 10, 13));
  Call("set_input", 0, b_);
  EXPECT_EQ(*a_.data<float>(), 100);
}

TEST(Factory, MakesExecutorsForTheCpuOnly) {
  const Module factory = Module::LoadFromFile(Fixture("digits"));
  EXPECT_THAT(factory.GetFunction("list_module_names")().As<Array<String>>(),
              ElementsAre("default"));
  EXPECT_STREQ(factory.GetFunction("default")(kCpu).As<Module>()->type_key(), "AotExecutor");
  EXPECT_ERROR(factory.GetFunction("default")(Device{kDLCUDA, 0}), "CUDA device is unsupported");
}

}  // namespace
}  // namespace ferrule::testing
