#include "host/classic_value.h"

#include "ferrule/core/string.h"
#include "ferrule/device/ndarray.h"

namespace ferrule {

AnyView FromClassic(TVMValue value, int code) {
  switch (code) {
    case kDLInt:
      return AnyView::FromPayload(TypeIndex::kInt, value.v_int64);
    case kDLUInt:
      return TypeTraits<uint64_t>::Make(static_cast<uint64_t>(value.v_int64));
    case kTVMArgBool:
      return TypeTraits<bool>::Make(value.v_int64 != 0);
    case kDLFloat:
      return TypeTraits<double>::Make(value.v_float64);
    case kTVMOpaqueHandle:
      return TypeTraits<void*>::Make(value.v_handle);
    case kTVMNullptr:
      return {};
    case kTVMDataType:
      return TypeTraits<DataType>::Make(FromClassic(value.v_type));
    case kDLDevice:
      return AnyView::FromPayload(TypeIndex::kDevice, value);
    case kTVMDLTensorHandle:
      return TypeTraits<DLTensor*>::Make(static_cast<DLTensor*>(value.v_handle));
    case kTVMStr:
      return TypeTraits<const char*>::Make(value.v_str);
    case kTVMBytes:
      return value.v_handle != nullptr ? AnyView::FromPayload(TypeIndex::kBytesPointer, value)
                                       : AnyView();
    case kTVMObjectHandle:
    case kTVMModuleHandle:
    case kTVMPackedFuncHandle:
      return AnyView::FromObject(static_cast<Object*>(value.v_handle));
    case kTVMObjectRValueRefArg:
      return AnyView::FromObject(*static_cast<Object**>(value.v_handle));
    case kTVMNDArrayHandle:
      if (value.v_handle == nullptr) return {};
      return AnyView::FromObject(NDArrayNode::Around(static_cast<DLTensor*>(value.v_handle)));
    default:
      Throw(kTypeError, code, " is not a type code of classic TVM");
  }
}

int ToClassic(const AnyView& value, TVMValue* out) {
  *out = value.payload<TVMValue>();
  if (value.is_string()) {
    out->v_str = value.text().data();
    return kTVMStr;
  }
  switch (value.type_index()) {
    case TypeIndex::kNone:
      return kTVMNullptr;
    case TypeIndex::kInt:
    case TypeIndex::kBool:
      return kDLInt;  // Only the last two releases know the bool code.
    case TypeIndex::kFloat:
      return kDLFloat;
    case TypeIndex::kPointer:
      return kTVMOpaqueHandle;
    case TypeIndex::kDevice:
      return kDLDevice;
    case TypeIndex::kTensorPointer:
      return kTVMDLTensorHandle;
    case TypeIndex::kBytesPointer:
      return kTVMBytes;
    case TypeIndex::kFunction:
      return kTVMPackedFuncHandle;
    case TypeIndex::kModule:
      return kTVMModuleHandle;
    case TypeIndex::kDataType:
      out->v_type = ToClassic(value.payload<DLDataType>());
      return kTVMDataType;
    case TypeIndex::kBytes:
      out->v_handle = &TypeTraits<Bytes>::GetNode(value)->text;
      return kTVMBytes;
    case TypeIndex::kNDArray:
      out->v_handle = value.As<DLTensor*>();
      return kTVMNDArrayHandle;
    default:
      if (!value.is_object()) Throw(kTypeError, "classic TVM has no form for ", value.Describe());
      return kTVMObjectHandle;
  }
}

}  // namespace ferrule
