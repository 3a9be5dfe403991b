#include "tvm/runtime/c_runtime_api.h"

#include <algorithm>
#include <cctype>
#include <memory>
#include <string>
#include <vector>

#include "core/argument_buffer.h"
#include "core/non_null.h"
#include "core/per_thread.h"
#include "ferrule/core/registry.h"
#include "ferrule/core/status.h"
#include "ferrule/device/ndarray.h"
#include "ferrule/module/module.h"
#include "host/classic_value.h"

using namespace ferrule;  // NOLINT(google-build-using-namespace): the file is all extern "C".

namespace {

// What the C interface has lent to this thread, each until its next call of the same kind.
struct Loans {
  Any result_text;
  std::string error_text;
  Array<String> names;
  std::vector<const char*> name_pointers;
};

template <typename Handle>
Handle FromHandle(void* handle) {
  return AnyView::FromObject(static_cast<Object*>(handle)).As<Handle>();
}

// Hands the caller a reference, showing the element type in classic TVM's numbering.
DLTensor* ReleaseArray(NDArray array) {
  const DLDataType classic = ToClassic(array->dtype);
  if (classic.code != array->dtype.code && array.dtype() == DataType::Bool()) {
    DLTensor view = array.tensor();
    view.dtype = classic;
    array = NDArray::FromExternal(view, array);
  }
  return &static_cast<NDArrayNode*>(array.release())->tensor;
}

int ReleaseResult(Any result, TVMValue* out) {
  if (result.type_index() == TypeIndex::kNDArray) {
    out->v_handle = ReleaseArray(result.As<NDArray>());
    return kTVMNDArrayHandle;
  }
  if (result.type_index() == TypeIndex::kDataType) result = result.As<DataType>().name();
  if (result.is_string() || result.is_bytes()) {
    return ToClassic(PerThread<Loans>::Get().result_text = std::move(result), out);
  }
  return ToClassic(result.release(), out);
}

class Callback {
 public:
  Callback(TVMPackedCFunc code, void* resource, TVMPackedCFuncFinalizer finalizer)
      : code_(code), resource_(resource), finalizer_(finalizer) {}
  Callback(Callback&& other) noexcept
      : Callback(other.code_, other.resource_, std::exchange(other.finalizer_, nullptr)) {}
  ~Callback() {
    if (finalizer_ != nullptr) finalizer_(resource_);
  }

  void operator()(PackedArgs args, Any* result) const {
    ArgumentBuffer<TVMValue> values(args.size());
    ArgumentBuffer<int> codes(args.size());
    for (size_t i = 0; i < args.size(); ++i) codes[i] = ToClassic(args[i], &values[i]);
    ForgetRaisedError();
    const int status =
        code_(values.data(), codes.data(), static_cast<int>(args.size()), result, resource_);
    if (status != 0) throw TakeRaisedError(status, "a C callback");
  }

 private:
  TVMPackedCFunc code_;
  void* resource_;
  TVMPackedCFuncFinalizer finalizer_;
};

// A classic error is one string, "Kind: text". A RuntimeError is the text alone.
Error ParseClassicError(std::string_view text) {
  const std::string_view kind = text.substr(0, text.find(": "));
  if (kind != text && kind != kRuntimeError && kind.ends_with("Error") &&
      std::all_of(kind.begin(), kind.end(), [](unsigned char c) { return std::isalpha(c) != 0; })) {
    return {kind, text.substr(kind.size() + 2)};
  }
  return {kRuntimeError, text};
}

}  // namespace

const char* TVMGetLastError() {
  const Error* error = LastError();
  if (error == nullptr) return "";
  if (error->kind() == kRuntimeError) return error->what();
  const char* text = "out of memory";
  CatchAsStatus([&] {
    // Left alone if it is the same, since the caller may still hold the previous pointer.
    std::string& lent = PerThread<Loans>::Get().error_text;
    std::string now = StrCat(error->kind(), ": ", error->message());
    if (now != lent) lent = std::move(now);
    text = lent.c_str();
  });
  return text;
}

void TVMAPISetLastError(const char* message) {
  CatchAsStatus([&] { SetLastError(ParseClassicError(message != nullptr ? message : "")); });
}

int TVMModLoadFromFile(const char* path, const char* format, TVMModuleHandle* out) {
  return CatchAsStatus([&] {
    *out =
        Module::LoadFromFile(NonNull(path, "the path"), format != nullptr ? format : "").release();
  });
}

int TVMModGetFunction(TVMModuleHandle module, const char* name, int query_imports,
                      TVMFunctionHandle* out) {
  return CatchAsStatus([&] {
    *out = FromHandle<Module>(module)
               .GetFunction(NonNull(name, "the name"), query_imports != 0)
               .release();
  });
}

int TVMModImport(TVMModuleHandle module, TVMModuleHandle imported) {
  return CatchAsStatus([&] { FromHandle<Module>(module).Import(FromHandle<Module>(imported)); });
}

int TVMModFree(TVMModuleHandle module) { return TVMObjectFree(module); }

int TVMFuncCall(TVMFunctionHandle function, TVMValue* args, int* codes, int count, TVMValue* result,
                int* result_code) {
  return CatchAsStatus([&] {
    const AnyView callee = AnyView::FromObject(static_cast<Object*>(function));
    if (!callee.Is<PackedFunc>()) detail::ThrowBadCast(callee, &TypeTraits<PackedFunc>::Name);
    if (count < 0) Throw(kValueError, "a call cannot have ", count, " arguments");
    ArgumentBuffer<AnyView> views(count);
    for (int i = 0; i < count; ++i) views[i] = FromClassic(args[i], codes[i]);
    const FunctionNode* node = TypeTraits<PackedFunc>::GetNode(callee);
    Any returned;
    node->throwing_entry(node, views.data(), count, &returned);
    if (result != nullptr && result_code != nullptr)
      *result_code = ReleaseResult(std::move(returned), result);
  });
}

int TVMFuncFree(TVMFunctionHandle function) { return TVMObjectFree(function); }

int TVMByteArrayFree(TVMByteArray* /*bytes*/) { return 0; }

int TVMFuncGetGlobal(const char* name, TVMFunctionHandle* out) {
  return CatchAsStatus([&] { *out = Registry::Find(NonNull(name, "the name")).release(); });
}

int TVMFuncRegisterGlobal(const char* name, TVMFunctionHandle function, int can_override) {
  return CatchAsStatus([&] {
    Registry::Register(NonNull(name, "the name"), FromHandle<PackedFunc>(function),
                       can_override != 0);
  });
}

int TVMFuncRemoveGlobal(const char* name) {
  return CatchAsStatus([&] { Registry::Remove(NonNull(name, "the name")); });
}

int TVMFuncListGlobalNames(int* count, const char*** names) {
  return CatchAsStatus([&] {
    Loans& loans = PerThread<Loans>::Get();
    loans.names = Registry::ListNames();
    loans.name_pointers.clear();
    for (const String& name : loans.names) loans.name_pointers.push_back(name.c_str());
    *count = static_cast<int>(loans.name_pointers.size());
    *names = loans.name_pointers.data();
  });
}

int TVMFuncCreateFromCFunc(TVMPackedCFunc callback, void* resource,
                           TVMPackedCFuncFinalizer finalizer, TVMFunctionHandle* out) {
  return CatchAsStatus([&] {
    *out = PackedFunc(Callback(NonNull(callback, "the callback"), resource, finalizer)).release();
  });
}

int TVMCFuncSetReturn(TVMRetValueHandle result, TVMValue* value, int* code, int count) {
  return CatchAsStatus([&] {
    if (count != 1) Throw(kValueError, "a callback returns one value, not ", count);
    *static_cast<Any*>(result) = FromClassic(*value, *code);
  });
}

int TVMCbArgToReturn(TVMValue* value, int* code) {
  return CatchAsStatus([&] {
    const AnyView argument = FromClassic(*value, *code);
    if (argument.is_object()) *code = ReleaseResult(argument, value);
  });
}

int TVMArrayAlloc(const tvm_index_t* shape, int ndim, int dtype_code, int dtype_bits,
                  int dtype_lanes, int device_type, int device_id, TVMArrayHandle* out) {
  return CatchAsStatus([&] {
    const DLDataType dtype = {static_cast<uint8_t>(dtype_code), static_cast<uint8_t>(dtype_bits),
                              static_cast<uint16_t>(dtype_lanes)};
    if (dtype.code != dtype_code || dtype.bits != dtype_bits || dtype.lanes != dtype_lanes) {
      Throw(kValueError, "no data type has code ", dtype_code, ", ", dtype_bits, " bits and ",
            dtype_lanes, " lanes");
    }
    if (ndim < 0) Throw(kValueError, "a tensor cannot have rank ", ndim);
    *out = ReleaseArray(
        NDArray::Empty({ndim > 0 ? NonNull(shape, "the shape") : shape, static_cast<size_t>(ndim)},
                       FromClassic(dtype), MakeDevice(device_type, device_id)));
  });
}

int TVMArrayFree(TVMArrayHandle array) {
  return array != nullptr ? TVMObjectFree(static_cast<Object*>(NDArrayNode::Around(array))) : 0;
}

int TVMArrayCopyFromBytes(TVMArrayHandle array, void* data, size_t size) {
  return CatchAsStatus([&] {
    const DLTensor& tensor = *NonNull(array, "the tensor");
    CopyTensor(BytesAsTensor(data, size, tensor), tensor);
  });
}

int TVMArrayCopyToBytes(TVMArrayHandle array, void* data, size_t size) {
  return CatchAsStatus([&] {
    const DLTensor& tensor = *NonNull(array, "the tensor");
    CopyTensor(tensor, BytesAsTensor(data, size, tensor));
  });
}

int TVMArrayCopyFromTo(TVMArrayHandle from, TVMArrayHandle to, TVMStreamHandle /*stream*/) {
  return CatchAsStatus(
      [&] { CopyTensor(*NonNull(from, "the source"), *NonNull(to, "the destination")); });
}

int TVMArrayFromDLPack(DLManagedTensor* managed, TVMArrayHandle* out) {
  return CatchAsStatus([&] { *out = ReleaseArray(NDArray::FromDLPack(managed)); });
}

int TVMArrayToDLPack(TVMArrayHandle array, DLManagedTensor** out) {
  return CatchAsStatus([&] {
    *out = GetRef<NDArray>(NDArrayNode::Around(NonNull(array, "the tensor"))).ToDLPack();
  });
}

int TVMObjectRetain(TVMObjectHandle object) {
  if (object != nullptr) static_cast<Object*>(object)->IncRef();
  return 0;
}

int TVMObjectFree(TVMObjectHandle object) {
  if (object != nullptr) static_cast<Object*>(object)->DecRef();
  return 0;
}
