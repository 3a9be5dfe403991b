// The process's one pool of threads for parallel loops.
#ifndef FERRULE_DEVICE_THREAD_POOL_H_
#define FERRULE_DEVICE_THREAD_POOL_H_

#include <cstdint>

#include "ferrule/core/export.h"

namespace ferrule {

inline constexpr int kMaxThreads = 1024;

// The most threads that one launch uses, the caller's included.
FERRULE_API int NumThreads();
// 0 restores the default: TVM_NUM_THREADS, or the CPUs that affinity and cgroup quota allow.
FERRULE_API void SetNumThreads(int count);

// The tasks of one launch; laid out as TVMParallelGroupEnv.
struct TaskGroup {
  void* launch;
  int32_t size;
};

// Returns 0, or non-zero after setting an error. It may also throw.
using ParallelTask = int (*)(int task_id, TaskGroup* group, void* data);

// Runs task ids 0 to n - 1 and waits for them; a task's error is thrown here. With `num_tasks` 0,
// n is one more than the pool's idle threads, so nested and concurrent launches never wait for
// each other. Otherwise n is `num_tasks`, each with a thread of its own.
FERRULE_API void ParallelLaunch(ParallelTask task, void* data, int num_tasks = 0);

// A pool that the host program owns.
struct HostThreadPool {
  // Calls `task(data, i)` once for each i below `count`, and returns when all have returned.
  void (*run)(void* context, int count, void (*task)(void* data, int index), void* data);
  void* context;
  int threads;
  // Does each task of a run have a thread of its own? If not, a barrier is an error.
  bool runs_all_at_once;
};

// Sends launches to `pool`, apart from those with a `num_tasks`; null restores the built-in one.
FERRULE_API void SetHostThreadPool(const HostThreadPool* pool);

// Waits until every task of the group has arrived. Throws if one of them has failed instead.
FERRULE_API void ParallelBarrier(TaskGroup* group);

}  // namespace ferrule

#endif  // FERRULE_DEVICE_THREAD_POOL_H_
