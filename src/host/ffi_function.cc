#include "host/ffi_function.h"

#include <algorithm>

#include "core/foreign.h"
#include "ferrule/core/array.h"
#include "ferrule/device/device_api.h"

namespace ferrule {
namespace {

bool IsReady(const AnyView& value) {
  if (value.Is<DLTensor*>()) return SuitsFfi(*TypeTraits<DLTensor*>::Get(value));
  return value.type_index() <= TypeIndex::kShape;
}

}  // namespace

FfiArguments::FfiArguments(PackedArgs args, Borrowed borrowed) : given_(args), borrowed_(borrowed) {
  if (std::ranges::all_of(args, [&](const AnyView& value) { return PassesAsItIs(value); })) return;
  values_.reserve(args.size());
  for (const AnyView& value : args) {
    CheckForForeign(value);
    values_.push_back(Present(value));
  }
}

bool FfiArguments::PassesAsItIs(const AnyView& value) const {
  return IsReady(value) &&
         (borrowed_ == kLendBorrowed || value.type_index() != TypeIndex::kTensorPointer);
}

Any FfiArguments::Present(const AnyView& value) {
  if (PassesAsItIs(value)) return value;
  if (value.type_index() == TypeIndex::kArray) {
    Array<Any> items;
    for (const Any& item : TypeTraits<Array<Any>>::GetNode(value)->items())
      items.push_back(Present(item));
    return items;
  }
  if (!value.Is<DLTensor*>()) return value;
  const DLTensor& tensor = *value.As<DLTensor*>();
  if (tensor.device.device_type != kDLCPU) {
    DeviceAPI::Get(tensor.device);
    return value;
  }
  // A view has its strides filled in and its offset folded into the address.
  NDArray view = NDArray::FromExternal(tensor, value.is_object() ? value.As<NDArray>() : nullptr);
  return SuitsFfi(view) && (value.is_object() || borrowed_ == kLendBorrowed)
             ? view
             : staged_.emplace_back(tensor).copy();
}

void FfiArguments::WriteBack() const {
  for (const StagedTensor& tensor : staged_) tensor.WriteBackIfChanged();
}

const FfiFunction* FfiFunction::From(const PackedFunc& function) {
  return function->throwing_entry == &Enter ? static_cast<const FfiFunction*>(function.get())
                                            : nullptr;
}

void FfiFunction::Enter(const FunctionNode* self, const AnyView* args, int32_t count, Any* result) {
  const auto* function = static_cast<const FfiFunction*>(self);
  for (int32_t i = 0; i < count; ++i) {
    if (!IsReady(args[i])) [[unlikely]]
      return function->CallWithStandIns(PackedArgs(args, count), result);
  }
  LibraryScope scope;
  function->Call(scope, args, count, result);
}

void FfiFunction::CallWithStandIns(PackedArgs args, Any* result) const {
  const FfiArguments presented(args);
  LibraryScope scope;
  Call(scope, presented.get().begin(), static_cast<int32_t>(args.size()), result);
  presented.WriteBack();
}

void FfiFunction::Finish(int status, Any* result) const {
  const Any returned = std::move(*result);
  if (status == 0) {
    *result = FromForeign(returned);
    return;
  }
  const Error error = TakeForeignError(status, name());
  RefuseIfForAnotherDevice(error);
  throw Error(error);
}

}  // namespace ferrule
