#include "ferrule/device/thread_pool.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "device/call_context.h"
#include "device/cpu_count.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

template <typename Task>
void Launch(Task task, int num_tasks = 0) {
  ParallelLaunch(
      [](int id, TaskGroup* group, void* data) {
        (*static_cast<Task*>(data))(id, group);
        return 0;
      },
      &task, num_tasks);
}

// Each task reads what its neighbour wrote before a barrier. Returns the number of tasks.
int PassAround(int num_tasks = 0) {
  std::vector<int> slots(kMaxThreads);
  std::atomic<int> tasks = 0;
  Launch(
      [&](int id, TaskGroup* group) {
        for (int round = 1; round <= 3; ++round) {
          slots[id] = round;
          ParallelBarrier(group);
          EXPECT_EQ(slots[(id + 1) % group->size], round);
          ParallelBarrier(group);
        }
        ++tasks;
      },
      num_tasks);
  return tasks;
}

class ThreadPool : public ::testing::Test {
  void SetUp() override { SetNumThreads(4); }
  void TearDown() override { SetNumThreads(0); }
};

TEST_F(ThreadPool, UsesThePoolOrTheNumberAskedFor) {
  EXPECT_EQ(PassAround(), 4);
  EXPECT_EQ(PassAround(7), 7);
  ContextScope scope;
  scope.current().max_threads = 2;
  EXPECT_EQ(PassAround(), 2);
}

TEST_F(ThreadPool, NestedAndConcurrentLaunchesCoverTheirWork) {
  RunOnThreads(3, [](int) {
    for (int round = 0; round < 100; ++round) {
      std::vector<int> visits(60);
      Launch([&](int outer, TaskGroup* outer_group) {
        for (int row = outer; row < 6; row += outer_group->size) {
          Launch([&](int inner, TaskGroup* group) {
            ParallelBarrier(group);
            for (int column = inner; column < 10; column += group->size)
              ++visits[row * 10 + column];
          });
        }
      });
      ASSERT_THAT(visits, ::testing::Each(1));
    }
  });
}

TEST_F(ThreadPool, AFailureReachesTheCallerAndOpensTheBarrier) {
  const auto last_task_fails = [](int id, TaskGroup* group) {
    if (id == group->size - 1) Throw(kValueError, "the last task failed");
    ParallelBarrier(group);
  };
  for (const int tasks : {1, 2, 4})
    EXPECT_ERROR(Launch(last_task_fails, tasks), "ValueError: the last task failed");
  EXPECT_EQ(PassAround(), 4);
}

TEST_F(ThreadPool, WorksAfterFork) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer cannot start threads after a fork";
#endif
  PassAround();
  const pid_t child = fork();
  if (child == 0) _exit(PassAround());
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), 4);
}

int RunningWorkers() {
  int running = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    running += ContentOf(task.path() / "stat").find("(ferrule) R") != std::string::npos ? 1 : 0;
  }
  return running;
}

TEST_F(ThreadPool, IdleWorkersGoToSleep) {
  PassAround();
  for (int i = 0; i < 1000 && RunningWorkers() > 0; ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_EQ(RunningWorkers(), 0);
}

TEST(CpuCount, TheEnvironmentOverrides) {
  setenv("TVM_NUM_THREADS", "37", 1);
  EXPECT_EQ(DefaultThreadCount(), 37);
  setenv("TVM_NUM_THREADS", "many", 1);
  EXPECT_ERROR(DefaultThreadCount(), "TVM_NUM_THREADS must be a whole number");
  unsetenv("TVM_NUM_THREADS");
  EXPECT_GE(DefaultThreadCount(), 1);
}

TEST(CpuCount, ReadsTheTightestQuotaOfCgroupVersion2) {
  const TempFolder root;
  root.Write("proc/self/cgroup", "0::/a/b\n");
  root.Write("proc/self/mountinfo", "30 2 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n");
  root.Write("cg/a/b/cpu.max", "max 100000\n");
  EXPECT_EQ(CgroupCpuQuota(root.Path("")), std::nullopt);
  root.Write("cg/a/cpu.max", "250000 100000\n");
  root.Write("cg/cpu.max", "800000 100000\n");
  EXPECT_EQ(CgroupCpuQuota(root.Path("")), 3);
}

TEST(CpuCount, UnescapesMountsAndIgnoresAGroupOutsideTheNamespace) {
  const TempFolder root;
  root.Write("proc/self/mountinfo", "30 2 0:26 / /c\\040g rw - cgroup2 cgroup2 rw\n");
  root.Write("c g/cpu.max", "200000 100000\n");
  root.Write("proc/self/cgroup", "0::/\n");
  EXPECT_EQ(CgroupCpuQuota(root.Path("")), 2);
  root.Write("proc/self/cgroup", "0::/../other\n");
  EXPECT_EQ(CgroupCpuQuota(root.Path("")), std::nullopt);
}

TEST(CpuCount, ReadsAContainersQuotaOfCgroupVersion1) {
  const TempFolder root;
  root.Write("proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/docker/x\n");
  root.Write("proc/self/mountinfo",
             "31 2 0:27 /docker/x /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n");
  root.Write("cg/cpu/cpu.cfs_quota_us", "50000\n");
  root.Write("cg/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CgroupCpuQuota(root.Path("")), 1);
}

}  // namespace
}  // namespace ferrule::testing
