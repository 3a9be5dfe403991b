// A kernel library as people write them on tvm-ffi's own headers.
#include <tvm/ffi/container/array.h>
#include <tvm/ffi/container/map.h>
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/reflection/registry.h>

namespace {

namespace ffi = tvm::ffi;

struct CounterObj : ffi::Object {
  int64_t count = 0;
  static constexpr bool _type_mutable = true;
  TVM_FFI_DECLARE_OBJECT_INFO("test.Counter", CounterObj, ffi::Object);
};

ffi::Tensor Doubled(ffi::TensorView x) {
  TVM_FFI_CHECK(x.dtype() == ffi::StringToDLDataType("float32"), TypeError) << "not " << x.dtype();
  auto y = ffi::Tensor::FromEnvAlloc(TVMFFIEnvTensorAlloc, x.shape(), x.dtype(), x.device());
  for (int64_t i = 0; i < x.size(0); ++i)
    static_cast<float*>(y.data_ptr())[i] = 2 * static_cast<float*>(x.data_ptr())[i * x.stride(0)];
  return y;
}

ffi::Array<ffi::Any> Describe(const ffi::String& text, const ffi::Array<int64_t>& numbers) {
  return {text + "!", ffi::Bytes(text.data(), text.size()), numbers.back(), ffi::Shape(numbers),
          ffi::Function::FromTyped([numbers](int64_t i) { return numbers[i]; })};
}

ffi::Any Apply(const ffi::Function& callback) {
  return callback(ffi::String("a long enough string"), ffi::Function::FromTyped([] { return 5; }));
}

ffi::String KindOfFailure(const ffi::Function& callback) try {
  callback();
  return "none";
} catch (const ffi::Error& error) {
  return error.kind();
}

ffi::Map<int64_t, int64_t> MakeMap() { return {{1, 2}}; }
ffi::ObjectRef MakeCounter() { return ffi::ObjectRef(ffi::make_object<CounterObj>()); }
int64_t Count(CounterObj* counter) { return ++counter->count; }

}  // namespace

TVM_FFI_DLL_EXPORT_TYPED_FUNC(doubled, Doubled);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(describe, Describe);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(apply, Apply);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(kind_of_failure, KindOfFailure);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(make_map, MakeMap);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(make_counter, MakeCounter);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(count, Count);

TVM_FFI_STATIC_INIT_BLOCK() {
  ffi::reflection::ObjectDef<CounterObj>().def_ro("count", &CounterObj::count);
  ffi::reflection::GlobalDef().def("test.square", [](int64_t x) { return x * x; });
}
