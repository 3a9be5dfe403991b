#include "ferrule/device/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <optional>

#include "core/permanent.h"
#include "device/call_context.h"
#include "device/cpu_count.h"
#include "device/kernel_thread.h"
#include "device/signal.h"
#include "ferrule/core/status.h"

namespace ferrule {
namespace {

class Launch {
 public:
  Launch(ParallelTask task, void* data, int size) : task_(task), data_(data), group_{this, size} {}

  void Run(int task_id) noexcept {
    ContextScope scope;
    scope.current() = context_;
    Workspace& workspace = KernelThread::Current().workspace;
    const size_t taken = workspace.taken();
    try {
      ForgetRaisedError();
      const int status = task_(task_id, &group_, data_);
      if (status != 0) throw TakeRaisedError(status, "a parallel task");
    } catch (...) {
      workspace.Rewind(taken);
      if (failed_.exchange(true)) return;
      error_ = Error::FromCurrentException();
      barrier_phase_.Add(1);
    }
  }

  void RunOn(const HostThreadPool& pool) {
    allows_barriers_ = pool.runs_all_at_once || group_.size == 1;
    const auto run = [](void* self, int task_id) { static_cast<Launch*>(self)->Run(task_id); };
    group_.size == 1 ? Run(0) : pool.run(pool.context, group_.size, run, this);
  }

  void Barrier() {
    if (!allows_barriers_)
      Throw(kRuntimeError, "a barrier needs a thread pool that runs all its tasks at once");
    const uint32_t phase = barrier_phase_.Load();
    if (++arrived_ == group_.size) {
      arrived_ = 0;
      barrier_phase_.Add(1);
    } else if (!failed_) {
      barrier_phase_.WaitUntil([&](uint32_t now) { return now != phase; });
    }
    if (failed_) Throw(kRuntimeError, "another task failed before this barrier");
  }

  void ThrowIfFailed() const {
    if (error_) throw Error(*error_);
  }

 private:
  ParallelTask task_;
  void* data_;
  TaskGroup group_;
  CallContext context_ = CallContext::OfThisThread();
  bool allows_barriers_ = true;
  std::atomic<bool> failed_ = false;
  std::optional<Error> error_;  // The first one.
  std::atomic<int> arrived_ = 0;
  Signal barrier_phase_;
};

// A launcher claims whole workers, so every task has a real thread and barriers cannot deadlock.
class alignas(128) Worker {
 public:
  bool Claim() {
    if (!claimed_.Replace(0, 1)) return false;
    if (started_ || Start()) return true;
    Release();
    return false;
  }
  void Release() { claimed_.Replace(1, 0); }

  void Assign(Launch* launch, int task_id) {
    launch_ = launch;
    task_id_ = task_id;
    state_.Store(kAssigned);
  }

  // A task that its worker has not begun runs here, sooner than a sleeping thread can wake.
  void Finish() {
    if (state_.Load() == kAssigned && state_.Replace(kAssigned, kIdle)) {
      launch_->Run(task_id_);
    } else {
      state_.WaitUntil([](uint32_t state) { return state == kIdle; });
    }
  }

  // An idle worker ends and stays claimed; a busy one is left to the end of the process.
  void Retire() {
    if (!claimed_.Replace(0, 1) || !started_) return;
    state_.Store(kRetired);
    pthread_join(thread_, nullptr);
  }

  Worker* next = nullptr;  // In the claimer's team.

 private:
  enum State : uint32_t { kIdle, kAssigned, kRunning, kRetired };

  bool Start();

  void Serve() {
    while (state_.WaitUntil([](uint32_t state) { return state != kIdle; }) != kRetired) {
      if (!state_.Replace(kAssigned, kRunning)) continue;
      launch_->Run(task_id_);
      state_.Store(kIdle);
    }
  }

  Signal state_;
  Launch* launch_ = nullptr;
  int task_id_ = 0;
  alignas(64) Signal claimed_;  // On a line that the worker never reads.
  bool started_ = false;
  pthread_t thread_{};
};

constinit std::array<Worker, kMaxThreads - 1> workers;
constinit std::atomic<size_t> workers_touched = 0;
constinit std::atomic<int> thread_count = 0;
constinit std::atomic<const HostThreadPool*> host_pool = nullptr;

// Threads do not survive fork(), and must not outlive this code if it is unloaded.
struct PoolLifetime {
  PoolLifetime() {
    pthread_atfork(nullptr, nullptr, [] {
      for (size_t i = 0; i < workers_touched; ++i) new (&workers[i]) Worker;
    });
  }
  ~PoolLifetime() {
    for (size_t i = 0; i < workers_touched; ++i) workers[i].Retire();
  }
};

bool Worker::Start() {
  // The host's signals belong to the host's threads, apart from faults.
  sigset_t blocked;
  sigset_t saved;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &saved);
  const auto serve = [](void* self) -> void* {
    static_cast<Worker*>(self)->Serve();
    return nullptr;
  };
  started_ = pthread_create(&thread_, nullptr, serve, this) == 0;
  pthread_sigmask(SIG_SETMASK, &saved, nullptr);
  if (started_) pthread_setname_np(thread_, "ferrule");
  return started_;
}

// The workers that one launch holds.
class Team {
 public:
  // Claims up to `wanted` of the first `candidates` workers.
  Team(int wanted, int candidates) {
    for (int i = 0; i < candidates && size_ < wanted; ++i) {
      static const PoolLifetime lifetime;
      size_t touched = workers_touched;
      while (touched <= static_cast<size_t>(i) &&
             !workers_touched.compare_exchange_weak(touched, i + 1)) {
      }
      if (!workers[i].Claim()) continue;
      workers[i].next = std::exchange(first_, &workers[i]);
      ++size_;
    }
  }
  Team(const Team&) = delete;
  ~Team() {
    while (first_ != nullptr) std::exchange(first_, first_->next)->Release();
  }

  int size() const { return size_; }

  void Run(Launch& launch) {
    int task_id = 0;
    for (Worker* worker = first_; worker != nullptr; worker = worker->next) {
      worker->Assign(&launch, ++task_id);
    }
    launch.Run(0);
    for (Worker* worker = first_; worker != nullptr; worker = worker->next) worker->Finish();
  }

 private:
  Worker* first_ = nullptr;
  int size_ = 0;
};

void CheckThreadCount(int count, std::string_view what) {
  if (count < 0 || count > kMaxThreads) {
    Throw(kValueError, "the number of ", what, " must be from 0 to ", kMaxThreads, ", not ", count);
  }
}

}  // namespace

int NumThreads() {
  if (const HostThreadPool* pool = host_pool) return pool->threads;
  int count = thread_count.load(std::memory_order_relaxed);
  if (count != 0) return count;
  const int fallback = DefaultThreadCount();
  return thread_count.compare_exchange_strong(count, fallback) ? fallback : count;
}

void SetNumThreads(int count) {
  CheckThreadCount(count, "threads");
  thread_count = count;
}

void SetHostThreadPool(const HostThreadPool* pool) {
  if (pool != nullptr) CheckThreadCount(pool->threads, "threads");
  if (pool != nullptr && (pool->run == nullptr || pool->threads == 0))
    Throw(kValueError, "a thread pool needs a function and at least one thread");
  // Launches that are under way may still read the previous one.
  host_pool = pool != nullptr ? &MakePermanent<HostThreadPool>(*pool) : nullptr;
}

void ParallelLaunch(ParallelTask task, void* data, int num_tasks) {
  CheckThreadCount(num_tasks, "tasks");
  const int pool_size = num_tasks > 0 ? kMaxThreads : NumThreads();
  const int limit = num_tasks > 0 ? num_tasks : CallContext::OfThisThread().max_threads;
  if (const HostThreadPool* pool = host_pool; pool != nullptr && num_tasks == 0) {
    Launch launch(task, data, limit > 0 ? std::min(limit, pool->threads) : pool->threads);
    launch.RunOn(*pool);
    return launch.ThrowIfFailed();
  }
  Team team((limit > 0 ? limit : pool_size) - 1, pool_size - 1);
  if (team.size() + 1 < num_tasks)
    Throw(kOSError, "cannot start threads for ", num_tasks, " tasks");
  Launch launch(task, data, team.size() + 1);
  team.Run(launch);
  launch.ThrowIfFailed();
}

void ParallelBarrier(TaskGroup* group) { static_cast<Launch*>(group->launch)->Barrier(); }

}  // namespace ferrule
