// The part of tvm-ffi's C interface that deals with objects, text and tensors.
#include "device/versioned_dlpack.h"
#include "ferrule/core/status.h"
#include "ferrule/core/string.h"
#include "ferrule/device/ndarray.h"
#include "host/host_symbols.h"
#include "tvm/runtime/c_runtime_api.h"

namespace ferrule {
namespace {

constexpr bool kSharesCode = true;

template <typename Make>
int GiveValue(Any* out, Make make) {
  return CatchAsStatus([&] { new (out) Any(make()); });
}

template <typename Make>
int GiveObject(Object** out, Make make) {
  return CatchAsStatus([&] { *out = make().release(); });
}

template <typename Text>
int MakeText(const ByteSpan* text, Any* out) {
  return GiveValue(out, [&] { return Text(text->view()); });
}

int Own(const AnyView* value, Any* out) {
  return GiveValue(out, [&] { return *value; });
}

int ParseDataType(const ByteSpan* name, DLDataType* out) {
  return CatchAsStatus([&] { *out = DataType::Parse(name->view()); });
}

int NameDataType(const DLDataType* type, Any* out) {
  return GiveValue(out, [&] { return DataType(*type).name(); });
}

int AllocateTensor(const DLTensor* like, Object** out) {
  return GiveObject(out, [&] { return NDArray::Empty(ShapeOf(*like), like->dtype, like->device); });
}

int ViewTensor(const Object* source, const DLTensor* view, Object** out) {
  return GiveObject(out, [&] { return NDArray::FromExternal(*view, GetRef(source)); });
}

void CheckLayout(const DLTensor& tensor, int32_t alignment, int32_t compact) {
  if (alignment > 0 && reinterpret_cast<uintptr_t>(DataOf(tensor)) % alignment != 0)
    Throw(kValueError, "the tensor is not aligned to ", alignment, " bytes");
  if (compact != 0 && !IsCompact(tensor)) Throw(kValueError, "the tensor is not compact");
}

int ImportTensor(DLManagedTensor* managed, int32_t alignment, int32_t compact, Object** out) {
  return GiveObject(out, [&] {
    CheckLayout(managed->dl_tensor, alignment, compact);
    return NDArray::FromDLPack(managed);
  });
}

int ImportVersioned(VersionedTensor* managed, int32_t alignment, int32_t compact, Object** out) {
  return GiveObject(out, [&] {
    CheckLayout(managed->tensor, alignment, compact);
    return FromVersioned(managed);
  });
}

int ExportTensor(const NDArrayNode* node, DLManagedTensor** out) {
  return CatchAsStatus([&] { *out = GetRef<NDArray>(node).ToDLPack(); });
}

int ExportVersioned(const NDArrayNode* node, VersionedTensor** out) {
  return CatchAsStatus([&] { *out = ToVersioned(GetRef<NDArray>(node)); });
}

}  // namespace

std::span<const HostSymbol> FfiValueSymbols() {
  static const HostSymbol kSymbols[] = {
      Supply("TVMFFIAnyViewToOwnedAny", &Own),
      Supply("TVMFFIBytesFromByteArray", &MakeText<Bytes>),
      Supply("TVMFFIDataTypeFromString", &ParseDataType),
      Supply("TVMFFIDataTypeToString", &NameDataType),
      Supply("TVMFFIEnvTensorAlloc", &AllocateTensor),
      Supply("TVMFFIObjectDecRef", &TVMObjectFree),
      Supply("TVMFFIObjectIncRef", &TVMObjectRetain),
      Supply("TVMFFIStringFromByteArray", &MakeText<String>),
      Supply("TVMFFITensorCreateUnsafeView", &ViewTensor),
      Supply("TVMFFITensorFromDLPack", &ImportTensor, kSharesCode),
      Supply("TVMFFITensorFromDLPackVersioned", &ImportVersioned, kSharesCode),
      Supply("TVMFFITensorToDLPack", &ExportTensor),
      Supply("TVMFFITensorToDLPackVersioned", &ExportVersioned),
  };
  return kSymbols;
}

}  // namespace ferrule
