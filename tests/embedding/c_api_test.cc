#include "ferrule/c_api.h"

#include <gmock/gmock.h>

#include <thread>

#include "ferrule/ferrule.h"
#include "support/expect.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class CInterface : public ::testing::Test {
 protected:
  void TearDown() override {
    FerruleExecutorFree(executor_);
    FerruleModelFree(model_);
    FerruleSetAllocator(nullptr);
    FerruleSetThreadPool(nullptr);
  }

  void Open() {
    ASSERT_EQ(FerruleModelLoad(Fixture("aot_model").c_str(), nullptr, &model_), kFerruleOk);
    ASSERT_EQ(FerruleExecutorCreate(model_, &executor_), kFerruleOk);
  }

  FerruleModel* model_ = nullptr;
  FerruleExecutor* executor_ = nullptr;
  const NDArray a_ = Floats({1, 2, 3, 4});
  const NDArray b_ = StridedFloats({1, 1, 1, 1});
  const std::array<DLTensor, 2> inputs_ = {a_, b_};
  const DLTensor* outputs_ = nullptr;
};

TEST_F(CInterface, DescribesAndRuns) {
  Open();
  size_t count = 0;
  EXPECT_STREQ(FerruleModelInputs(model_, &count)[1].name, "b");
  EXPECT_EQ(count, 2);
  EXPECT_EQ(FerruleModelOutputs(model_, &count)[1].ndim, 2);

  const auto run = [&] { FerruleExecutorRun(executor_, inputs_.data(), 2, &outputs_, &count); };
  run();
  run();
  EXPECT_EQ(CountAllocations(run), 0);
  EXPECT_EQ(count, 3);
  EXPECT_THAT(ValuesOf(NDArray::CopyOf(outputs_[0])), ElementsAre(2, 3, 4, 5));

  const NDArray sum = MisalignedFloats({0, 0, 0, 0});
  const std::array<DLTensor, 3> into = {sum, outputs_[1], outputs_[2]};
  ASSERT_EQ(FerruleExecutorRunInto(executor_, inputs_.data(), 2, into.data(), 3), kFerruleOk);
  EXPECT_THAT(ValuesOf(sum), ElementsAre(2, 3, 4, 5));
}

TEST_F(CInterface, FailuresHaveAStatusAndAMessage) {
  EXPECT_EQ(FerruleModelLoad("/no/such.so", nullptr, &model_), kFerruleSystemError);
  EXPECT_THAT(FerruleLastError(), HasSubstr("/no/such.so"));
  EXPECT_EQ(FerruleModelLoad(nullptr, nullptr, &model_), kFerruleBadValue);
  Open();
  EXPECT_EQ(FerruleExecutorRun(executor_, inputs_.data(), 1, &outputs_, nullptr), kFerruleBadValue);
  EXPECT_THAT(FerruleLastError(), HasSubstr("'b' is missing"));
  std::array<DLTensor, 2> wrong = inputs_;
  wrong[0].dtype = DataType::Int(32);
  EXPECT_EQ(FerruleExecutorRun(executor_, wrong.data(), 2, &outputs_, nullptr), kFerruleBadType);
}

TEST_F(CInterface, LoadsFromMemoryThatThenGoes) {
  const TempFolder folder;
  Open();
  ASSERT_EQ(FerruleModelSave(model_, folder.Path("m.frl").c_str()), kFerruleOk);
  TearDown();
  std::string content = ContentOf(folder.Path("m.frl"));
  const FerruleFile file = {nullptr, content.data(), content.size()};
  ASSERT_EQ(FerruleModelLoadFromMemory(&file, 1, nullptr, &model_), kFerruleOk);
  content.assign(content.size(), 'x');
  ASSERT_EQ(FerruleExecutorCreate(model_, &executor_), kFerruleOk);
  ASSERT_EQ(FerruleExecutorRun(executor_, inputs_.data(), 2, &outputs_, nullptr), kFerruleOk);
  EXPECT_THAT(ValuesOf(NDArray::CopyOf(outputs_[0])), ElementsAre(2, 3, 4, 5));
}

TEST_F(CInterface, TheHostsAllocatorGetsBackAllThatItGave) {
  int live = 0;
  const FerruleAllocator allocator = {[](void* context, size_t bytes, size_t alignment) {
                                        ++*static_cast<int*>(context);
                                        return std::aligned_alloc(
                                            alignment, (bytes / alignment + 1) * alignment);
                                      },
                                      [](void* context, void* memory) {
                                        --*static_cast<int*>(context);
                                        std::free(memory);
                                      },
                                      &live};
  ASSERT_EQ(FerruleSetAllocator(&allocator), kFerruleOk);
  Open();
  ASSERT_EQ(FerruleExecutorRun(executor_, inputs_.data(), 2, &outputs_, nullptr), kFerruleOk);
  EXPECT_GE(live, 3);
  FerruleSetAllocator(nullptr);
  FerruleExecutorFree(std::exchange(executor_, nullptr));
  FerruleModelFree(std::exchange(model_, nullptr));
  EXPECT_EQ(live, 0);
}

TEST_F(CInterface, TheHostsPoolRunsTheTasks) {
  int tasks = 0;
  const auto one_by_one = [](void* context, int count, void (*task)(void*, int), void* data) {
    for (int i = 0; i < count; ++i, ++*static_cast<int*>(context)) task(data, i);
  };
  const FerruleThreadPool pool = {one_by_one, &tasks, 3, 0};
  ASSERT_EQ(FerruleSetThreadPool(&pool), kFerruleOk);
  Module::LoadFromFile(Fixture("kernels")).RequireFunction("add_one")(a_, a_);
  EXPECT_THAT(ValuesOf(a_), ElementsAre(2, 3, 4, 5));
  EXPECT_EQ(tasks, 3);

  const auto meet = [](int, TaskGroup* group, void*) { return ParallelBarrier(group), 0; };
  EXPECT_ERROR(ParallelLaunch(meet, nullptr), "a barrier needs a thread pool");
}

}  // namespace
}  // namespace ferrule::testing
