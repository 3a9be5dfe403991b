#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/extra/module.h>
#include <tvm/ffi/function.h>

#include "operations.h"

namespace {

namespace ffi = tvm::ffi;

struct Heap {
  static void AllocData(DLTensor* tensor) {
    tensor->data = std::aligned_alloc(64, ffi::GetDataSize(*tensor));
  }
  static void FreeData(DLTensor* tensor) { std::free(tensor->data); }
};

struct TvmFfi {
  using Tensor = ffi::Tensor;
  using TensorParameter = DLTensor*;
  using Name = ffi::String;
  using Error = ffi::Error;

  static ffi::Function MakeFunction(auto body) { return ffi::Function::FromTyped(body); }
  static int64_t ToInt(const ffi::Any& result) { return result.cast<int64_t>(); }
  static Tensor MakeTensor() {
    return Tensor::FromNDAlloc(Heap(), {4, 4}, DLDataType{kDLFloat, 32, 1}, DLDevice{kDLCPU, 0});
  }
  static void SetGlobal(const std::string& name, const ffi::Function& function) {
    ffi::Function::SetGlobal(name, function);
  }
  // Its one lookup gives an owning handle.
  static bool GetGlobal(const std::string& name) {
    return ffi::Function::GetGlobal(name).has_value();
  }
  static bool FindGlobal(const std::string& name) { return GetGlobal(name); }
  static ffi::Module LoadModule(const std::string& path) { return ffi::Module::LoadFromFile(path); }
  static bool GetFunction(const ffi::Module& module, const Name& name) {
    return module->GetFunction(name).has_value();
  }
  static void Fail(int64_t value) { TVM_FFI_THROW(ValueError) << "bad value " << value; }
};

}  // namespace

void bench::RegisterTvmFfi(const std::string& library_path) {
  RegisterOperations<TvmFfi>("peer", library_path);
}
