// Races and failures that matter most under the sanitizers.
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <atomic>
#include <filesystem>

#include "ferrule/c_api.h"
#include "ferrule/ferrule.h"
#include "ferrule/npu/npu_module.h"
#include "support/expect.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

std::vector<float> Classify(Executor& executor) {
  return ValuesOf(executor.Run({NDArray::Zeros({8, 8}, DataType::UInt(8))})[1]);
}

std::vector<float> Classify(const Model& model) {
  Executor executor = model.CreateExecutor();
  return Classify(executor);
}

class Reliability : public ::testing::Test {
 protected:
  const Model model_ = Model::Load(Fixture("digits"));
  const Bytes package_ = SavePackageToMemory(model_.module());
  const std::vector<float> expected_ = Classify(model_);
  const TempFolder folder_;
};

TEST_F(Reliability, LoadsRaceUnloads) {
  const std::string own_copy = folder_.Write("m.so", ContentOf(Fixture("digits")));
  RunOnThreads(4, [&](int thread) {
    for (int i = 0; i < 50; ++i)
      EXPECT_EQ(Classify(thread == 0 ? Model::LoadFromMemory(package_) : Model::Load(own_copy)),
                expected_);
  });
}

TEST_F(Reliability, APackageIsReplacedUnderRunningExecutors) {
  const std::string path = folder_.Write("m.frl", package_);
  const Model other = Model::Load(Fixture("aot_model"));
  Executor oldest = Model::Load(path).CreateExecutor();
  RunOnThreads(3, [&](int thread) {
    for (int i = 0; i < 40; ++i) {
      if (thread == 0) (i % 2 == 0 ? other : model_).Save(path);
      if (thread == 1) {
        EXPECT_EQ(Classify(oldest), expected_);
      }
      if (thread != 2) continue;
      const Model current = Model::Load(path);
      EXPECT_TRUE(current.inputs().size() == 2 || Classify(current) == expected_);
    }
  });
}

TEST_F(Reliability, ForkWhileOtherThreadsRunModels) {
  struct Idle final : NpuProgramNode {
    void Run(const SegmentTable& /*segments*/) const override {}
  };
  Registry::Register(
      "npu.driver.idle", [](PackedArgs, Any* result) { *result = NpuProgram(make_object<Idle>()); },
      true);
  const Model npu = Model::FromModule(
      CreateNpuModule({NpuDescription{{0}, 0}.ToMetadata(), Bytes(), Bytes(), "idle"}));
  const NDArray image = NDArray::Zeros({8, 8}, DataType::UInt(8));
  std::vector<Executor> executors;
  for (int i = 0; i < 3; ++i) {
    executors.emplace_back(model_.CreateExecutor()).Run({image});
    executors.emplace_back(npu.CreateExecutor()).Run({});
  }
  // Warm runs allocate nothing, which the sanitizers' own allocators need in a child.
  const auto run = [&](int thread) {
    for (int i = 0; i < 20; ++i) executors[2 * thread + 1].Run({});
    return executors[2 * thread].Run({image})[1].data<float>()[0] == expected_[0];
  };
  std::atomic<bool> done = false;
  RunOnThreads(3, [&](int thread) {
    while (run(thread) && thread != 0 && !done) {
    }
    for (int i = 0; thread == 0 && i < 50; ++i) {
      const pid_t child = fork();
      if (child == 0) _exit(run(0) ? 42 : 1);
      int status = 0;
      waitpid(child, &status, 0);
      EXPECT_EQ(WEXITSTATUS(status), 42);
    }
    done = true;
  });
}

// Each load either fails for lack of memory or gives the right model, and leaves no file open.
template <typename Load>
void FailEachAllocationInTurn(Load load) {
  const auto open_files = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  load();  // What is made once for the process is not part of a load.
  const auto before = open_files();
  size_t position = 0;
  for (bool failed = true; failed; ++position) {
    failed = FailAllocation(position, [&] {
      try {
        load();
      } catch (const std::bad_alloc&) {
        return;
      } catch (const Error& error) {
        EXPECT_EQ(error.kind(), kMemoryError)
            << "allocation " << position << ": " << error.message();
      }
    });
  }
  EXPECT_GT(position, 20);
  EXPECT_EQ(open_files(), before);
}

TEST_F(Reliability, EachAllocationOfALoadMayFail) {
  const std::string library = Fixture("digits");
  FailEachAllocationInTurn([&] { EXPECT_TRUE(Classify(Model::Load(library)) == expected_); });
  FailEachAllocationInTurn(
      [&] { EXPECT_TRUE(Classify(Model::LoadFromMemory(package_)) == expected_); });

  folder_.Write("p/graph/k.so", ContentOf(Fixture("graph_kernels")));
  folder_.Write("p/graph/k.json",
                R"({"arg_nodes": [0], "heads": [[1, 0]], "node_row_ptr": [0, 1, 2], "nodes": [
      {"op": "null", "name": "x", "inputs": []},
      {"op": "tvm_op", "name": "y", "inputs": [[0, 0], [0, 0]], "attrs": {"func_name": "blend"}}],
      "attrs": {"dltype": ["", ["float32", "float32"]], "shape": ["", [[6], [6]]], "storage_id": ["", [0, 1]]}})");
  folder_.Write("p/metadata/MANIFEST", R"({"models": ["graph"]})");
  const std::string pipeline = folder_.Path("p");
  const NDArray x = Floats({1, 1, 1, 1, 1, 1});
  FailEachAllocationInTurn(
      [&] { EXPECT_EQ(*Model::Load(pipeline).CreateExecutor().Run({x})[0].data<float>(), 3); });
}

}  // namespace
}  // namespace ferrule::testing
