#include "ferrule/c_api.h"

#include <algorithm>
#include <cstring>

#include "core/non_null.h"
#include "core/permanent.h"
#include "ferrule/core/status.h"
#include "ferrule/device/thread_pool.h"
#include "ferrule/model/model.h"
#include "ferrule/module/tensor_record.h"

using namespace ferrule;  // NOLINT(google-build-using-namespace): the file is all extern "C".

struct FerruleModel {
  explicit FerruleModel(Model loaded)
      : model(std::move(loaded)),
        inputs(Describe(model.inputs())),
        outputs(Describe(model.outputs())) {}

  static std::vector<FerruleTensorInfo> Describe(const Array<TensorInfo>& tensors) {
    std::vector<FerruleTensorInfo> infos;
    for (const TensorInfo& t : tensors) {
      infos.push_back({t->raw()->name, t->dtype(),
                       t->has_rank() ? static_cast<int>(t->shape().size()) : -1, t->shape().data(),
                       t->scale(), t->zero_point()});
    }
    return infos;
  }

  Model model;
  std::vector<FerruleTensorInfo> inputs;
  std::vector<FerruleTensorInfo> outputs;
};

struct FerruleExecutor {
  Executor executor;
  Array<NDArray> results;
  std::vector<DLTensor> result_tensors;
};

namespace {

template <typename Work>
FerruleStatus Guard(Work work) noexcept {
  if (CatchAsStatus(work) == 0) return kFerruleOk;
  if (!HasRaisedError()) return kFerruleOutOfMemory;
  const std::string_view kind = LastError()->kind();
  if (kind == kValueError || kind == kKeyError || kind == kIndexError) return kFerruleBadValue;
  if (kind == kTypeError) return kFerruleBadType;
  if (kind == kNotImplementedError) return kFerruleUnsupported;
  if (kind == kOSError) return kFerruleSystemError;
  return kind == kMemoryError ? kFerruleOutOfMemory : kFerruleFailed;
}

template <typename T>
std::span<const T> Listed(const T* items, size_t count, std::string_view what) {
  return {count != 0 ? NonNull(items, what) : items, count};
}

template <typename Load>
FerruleStatus LoadInto(FerruleModel** model, const FerruleModelOptions* given, Load load) {
  return Guard([&] {
    *NonNull(model, "the result") = nullptr;
    ModelOptions options;
    if (given != nullptr) {
      options = {given->max_threads, {}, given->entry != nullptr ? given->entry : ""};
      for (const char* name : Listed(given->output_names, given->output_name_count, "output_names"))
        options.output_names.emplace_back(NonNull(name, "an output's name"));
    }
    *model = new FerruleModel(load(options));
  });
}

class HostAllocator final : public DeviceAPI {
 public:
  explicit HostAllocator(const FerruleAllocator& host) : host_(host) {
    NonNull(host.allocate, "allocate");
    NonNull(host.release, "release");
  }

  void* Allocate(Device device, size_t bytes) override {
    void* memory = host_.allocate(host_.context, std::max<size_t>(bytes, 1), kAlignment);
    if (memory == nullptr) Throw(kMemoryError, "the host's allocator refused ", bytes, " bytes");
    if (reinterpret_cast<uintptr_t>(memory) % kAlignment == 0) return memory;
    Free(device, memory);
    Throw(kValueError, "the host's allocator gave memory that is not aligned to ", kAlignment,
          " bytes");
  }
  void Free(Device /*device*/, void* data) noexcept override { host_.release(host_.context, data); }
  void Copy(const DLTensor& from, const DLTensor& to, size_t bytes) override {
    std::memmove(DataOf(to), DataOf(from), bytes);
  }

 private:
  FerruleAllocator host_;
};

}  // namespace

const char* FerruleLastError() { return LastError() != nullptr ? LastError()->what() : ""; }

FerruleStatus FerruleModelLoad(const char* path, const FerruleModelOptions* options,
                               FerruleModel** model) {
  return LoadInto(model, options, [&](const ModelOptions& converted) {
    return Model::Load(NonNull(path, "the path"), converted);
  });
}

FerruleStatus FerruleModelLoadFromMemory(const FerruleFile* files, size_t count,
                                         const FerruleModelOptions* options, FerruleModel** model) {
  return LoadInto(model, options, [&](const ModelOptions& converted) {
    std::map<std::string, Bytes> named;
    for (const FerruleFile& file : Listed(files, count, "the list of files")) {
      const auto bytes =
          Listed(static_cast<const char*>(file.content), file.size, "a file's content");
      const Bytes content = AlignedCopy({bytes.data(), bytes.size()});
      if (count == 1 && file.name == nullptr) return Model::LoadFromMemory(content, converted);
      if (!named.emplace(NonNull(file.name, "a file's name"), content).second)
        Throw(kValueError, "the file ", Quote(file.name), " is given twice");
    }
    return Model::LoadFromMemory(named, converted);
  });
}

FerruleStatus FerruleModelLoadLinked(const char* prefix, const FerruleModelOptions* options,
                                     FerruleModel** model) {
  return LoadInto(model, options, [&](const ModelOptions& converted) {
    return Model::FromModule(Module::SystemLib(NonNull(prefix, "the prefix")), converted);
  });
}

FerruleStatus FerruleModelSave(const FerruleModel* model, const char* path) {
  return Guard([&] { NonNull(model, "the model")->model.Save(NonNull(path, "the path")); });
}

void FerruleModelFree(FerruleModel* model) { delete model; }

const FerruleTensorInfo* FerruleModelInputs(const FerruleModel* model, size_t* count) {
  if (count != nullptr) *count = model != nullptr ? model->inputs.size() : 0;
  return model != nullptr ? model->inputs.data() : nullptr;
}

const FerruleTensorInfo* FerruleModelOutputs(const FerruleModel* model, size_t* count) {
  if (count != nullptr) *count = model != nullptr ? model->outputs.size() : 0;
  return model != nullptr ? model->outputs.data() : nullptr;
}

FerruleStatus FerruleExecutorCreate(const FerruleModel* model, FerruleExecutor** executor) {
  return Guard([&] {
    *NonNull(executor, "the result") = nullptr;
    *executor = new FerruleExecutor{NonNull(model, "the model")->model.CreateExecutor(), {}, {}};
  });
}

void FerruleExecutorFree(FerruleExecutor* executor) { delete executor; }

FerruleStatus FerruleExecutorRunInto(FerruleExecutor* executor, const DLTensor* inputs,
                                     size_t input_count, const DLTensor* outputs,
                                     size_t output_count) {
  return Guard([&] {
    NonNull(executor, "the executor")
        ->executor.Run(Listed(inputs, input_count, "the list of inputs"),
                       Listed(outputs, output_count, "the list of outputs"));
  });
}

FerruleStatus FerruleExecutorRun(FerruleExecutor* executor, const DLTensor* inputs,
                                 size_t input_count, const DLTensor** outputs,
                                 size_t* output_count) {
  return Guard([&] {
    FerruleExecutor& self = *NonNull(executor, "the executor");
    *NonNull(outputs, "the result") = nullptr;
    self.results = self.executor.Run(Listed(inputs, input_count, "the list of inputs"));
    self.result_tensors.clear();
    for (const NDArray& result : self.results) self.result_tensors.push_back(result);
    *outputs = self.result_tensors.data();
    if (output_count != nullptr) *output_count = self.result_tensors.size();
  });
}

FerruleStatus FerruleSetAllocator(const FerruleAllocator* allocator) {
  return Guard([&] {
    DeviceAPI::Register(kDLCPU,
                        allocator != nullptr ? &MakePermanent<HostAllocator>(*allocator) : nullptr);
  });
}

FerruleStatus FerruleSetThreadPool(const FerruleThreadPool* pool) {
  return Guard([&] {
    if (pool == nullptr) return SetHostThreadPool(nullptr);
    const HostThreadPool converted = {pool->run, pool->context, pool->threads,
                                      pool->runs_all_at_once != 0};
    SetHostThreadPool(&converted);
  });
}

FerruleStatus FerruleSetNumThreads(int count) {
  return Guard([&] { SetNumThreads(count); });
}
