// Ferrule's C interface for loading and running models. Valid C99.
//
// A function that can fail returns a status, and leaves a message for FerruleLastError.
#ifndef FERRULE_C_API_H_
#define FERRULE_C_API_H_

#include <dlpack/dlpack.h>
#include <stddef.h>
#include <stdint.h>

#include "ferrule/core/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  kFerruleOk = 0,
  kFerruleBadValue = 1,     // A damaged file, or a wrong name, shape or count.
  kFerruleBadType = 2,      // A wrong dtype.
  kFerruleUnsupported = 3,  // It is valid, but cannot run here.
  kFerruleSystemError = 4,  // Such as a file that cannot be opened.
  kFerruleOutOfMemory = 5,
  kFerruleFailed = 6  // Anything else.
} FerruleStatus;

// The message for the calling thread's last failure, valid until its next one.
FERRULE_API const char* FerruleLastError(void);

// A model is immutable, and may be shared between threads.
typedef struct FerruleModel FerruleModel;

// Zero-initialise it; a null pointer means the same. See ferrule::ModelOptions.
typedef struct {
  int max_threads;
  const char* entry;
  const char* const* output_names;
  size_t output_name_count;
} FerruleModelOptions;

// `path` is a model's file, its folder, or any one of its files.
FERRULE_API FerruleStatus FerruleModelLoad(const char* path, const FerruleModelOptions* options,
                                           FerruleModel** model);

typedef struct {
  const char* name;  // Its path in the model's folder; null for a model that is one file.
  const void* content;
  size_t size;
} FerruleFile;

// The content is copied.
FERRULE_API FerruleStatus FerruleModelLoadFromMemory(const FerruleFile* files, size_t count,
                                                     const FerruleModelOptions* options,
                                                     FerruleModel** model);

// The model that is linked into this program under `prefix`, which may be empty.
FERRULE_API FerruleStatus FerruleModelLoadLinked(const char* prefix,
                                                 const FerruleModelOptions* options,
                                                 FerruleModel** model);

// Writes a `.frl` package.
FERRULE_API FerruleStatus FerruleModelSave(const FerruleModel* model, const char* path);

// Its executors may outlive it. Null is ignored.
FERRULE_API void FerruleModelFree(FerruleModel* model);

typedef struct {
  const char* name;
  DLDataType dtype;      // With 0 bits if the model does not tell.
  int ndim;              // Or -1, likewise.
  const int64_t* shape;  // An extent that varies is -1.
  double scale;          // 0 unless it is quantised.
  int64_t zero_point;
} FerruleTensorInfo;

// Arrays of `*count` entries, in the order that a run takes them. They last as long as the model.
FERRULE_API const FerruleTensorInfo* FerruleModelInputs(const FerruleModel* model, size_t* count);
FERRULE_API const FerruleTensorInfo* FerruleModelOutputs(const FerruleModel* model, size_t* count);

// An executor serves one caller at a time.
typedef struct FerruleExecutor FerruleExecutor;

FERRULE_API FerruleStatus FerruleExecutorCreate(const FerruleModel* model,
                                                FerruleExecutor** executor);
FERRULE_API void FerruleExecutorFree(FerruleExecutor* executor);

// Writes the results into the caller's `outputs`. Tensors may have any alignment and strides.
FERRULE_API FerruleStatus FerruleExecutorRunInto(FerruleExecutor* executor, const DLTensor* inputs,
                                                 size_t input_count, const DLTensor* outputs,
                                                 size_t output_count);

// Gives compact results, which last until the executor's next run or its end.
FERRULE_API FerruleStatus FerruleExecutorRun(FerruleExecutor* executor, const DLTensor* inputs,
                                             size_t input_count, const DLTensor** outputs,
                                             size_t* output_count);

// Supplies the memory of all later tensors: weights that have to be copied, activations, workspaces
// and results. The functions must stay valid until all of that has been freed.
typedef struct {
  void* (*allocate)(void* context, size_t bytes, size_t alignment);  // Null means failure.
  void (*release)(void* context, void* memory);
  void* context;
} FerruleAllocator;

// Null restores the built-in one.
FERRULE_API FerruleStatus FerruleSetAllocator(const FerruleAllocator* allocator);

// Runs parallel kernels in place of Ferrule's own threads.
typedef struct {
  // Calls `task(data, i)` once for each i below `count`, and returns when all have returned. It
  // may be called from several threads at once, and from inside a task.
  void (*run)(void* context, int count, void (*task)(void* data, int index), void* data);
  void* context;
  int threads;
  // Non-zero if each task of a run has a thread of its own. If not, a barrier is an error.
  int runs_all_at_once;
} FerruleThreadPool;

// Null restores the built-in one.
FERRULE_API FerruleStatus FerruleSetThreadPool(const FerruleThreadPool* pool);

// The size of the built-in pool; 0 restores the default.
FERRULE_API FerruleStatus FerruleSetNumThreads(int count);

#ifdef __cplusplus
}
#endif

#endif  // FERRULE_C_API_H_
