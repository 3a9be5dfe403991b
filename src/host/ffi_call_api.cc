// The part of tvm-ffi's C interface that deals with functions, errors and libraries.
#include <dlfcn.h>

#include <memory>

#include "core/foreign.h"
#include "core/runtime_lock.h"
#include "ferrule/core/registry.h"
#include "host/host_symbols.h"
#include "host/library.h"
#include "host/library_function.h"

namespace ferrule {
namespace {

constexpr bool kSharesCode = true;

int Call(FunctionNode* function, const AnyView* args, int32_t count, Any* result) {
  return function->status_entry(function, args, count, result);
}

int CreateFunction(void* self, FunctionNode::StatusEntry code, void (*deleter)(void*),
                   Object** out) {
  return CatchAsStatus([&] {
    const std::shared_ptr<void> state(self, deleter != nullptr ? deleter : +[](void*) {});
    *out = PackedFunc([state, code](PackedArgs args, Any* result) {
             *result = CallForeign(code, state.get(), args, "a C callback");
           }).release();
  });
}

int GetGlobal(const ByteSpan* name, Object** out) {
  return CatchAsStatus([&] { *out = Registry::Find(name->view()).release(); });
}

int SetGlobal(const ByteSpan* name, Object* function, int can_override) {
  return CatchAsStatus([&] {
    Registry::Register(name->view(), FromForeign(AnyView::FromObject(function)).As<PackedFunc>(),
                       can_override != 0);
  });
}

struct MethodInfo {
  ByteSpan name, doc, metadata;
  int64_t flags;
  AnyView function;
};

// A static constructor calls this, and would end the process on a failure. A package's library is
// loaded anew each time, and is known again by where in it the call comes from.
int SetGlobalFromMethod(const MethodInfo* method, int can_override) {
  if (can_override != 0)
    return SetGlobal(&method->name, method->function.payload<Object*>(), can_override);
  const auto* caller = static_cast<const char*>(__builtin_return_address(0));
  return CatchAsStatus([&] {
    Dl_info library{};
    dladdr(caller, &library);
    const std::string origin =
        StrCat("a tvm-ffi library, at byte ", caller - static_cast<const char*>(library.dli_fbase));
    detail::StaticRegistration(method->name.view(), origin)
        .set_body(FromForeign(method->function).As<PackedFunc>());
  });
}

void RaiseParts(const char* kind, const char** parts, int32_t count) {
  CatchAsStatus([&] {
    std::string message;
    for (const char* part : std::span(parts, count)) message += part != nullptr ? part : "";
    SetLastError(Error(kind, message));
  });
}

void RaiseText(const char* kind, const char* message) { RaiseParts(kind, &message, 1); }

void Raise(Object* error) {
  CatchAsStatus([&] { SetLastError(Error::FromObject(GetRef(error))); });
}

void TakeRaised(Object** out) {
  *out = HasRaisedError() ? ObjectRef(LastError()->object()).release() : nullptr;
  ForgetRaisedError();
}

int CreateError(const ByteSpan* kind, const ByteSpan* message, const ByteSpan* /*backtrace*/,
                Object** out) {
  return CatchAsStatus(
      [&] { *out = ObjectRef(Error(kind->view(), message->view()).object()).release(); });
}

const ByteSpan* Backtrace() {
  static constexpr ByteSpan kNone = {"", 0};
  return &kNone;
}

int LookUp(void* /*context*/, const char* name, const Object** out) {
  return CatchAsStatus([&] { *out = LookUpForLibrary(name).get(); });
}

int RegisterLinked(const char* name, void* address) {
  return CatchAsStatus([&] { RegisterSystemSymbol("", name, address); });
}

[[gnu::noinline]] int InitializeUnderLock(void** slot, int (*initialize)(void** result)) {
  const auto lock = LockInitializers();
  if (*slot != nullptr) return 0;
  void* handle = nullptr;
  if (const int status = initialize(&handle); status != 0) return status;
  __atomic_store_n(slot, handle, __ATOMIC_RELEASE);
  if (handle == nullptr) RaiseText("RuntimeError", "a library's initialiser gave a null handle");
  return handle != nullptr ? 0 : -1;
}

// Generated code asks before each call by name.
int InitializeOnce(void** slot, int (*initialize)(void** result)) {
  return __atomic_load_n(slot, __ATOMIC_ACQUIRE) != nullptr ? 0
                                                            : InitializeUnderLock(slot, initialize);
}

int DeinitializeOnce(void** slot, int (*deinitialize)(void* handle)) {
  void* handle = __atomic_exchange_n(slot, nullptr, __ATOMIC_ACQ_REL);
  return handle != nullptr ? deinitialize(handle) : 0;
}

// Compiled Relax functions keep their registers in lists of values.
int ReadListItem(const Any* list, int index, AnyView* args, int position) {
  args[position] = list[index];
  return 0;
}

int ResetListItem(Any* list, int index) {
  list[index] = Any();
  return 0;
}

int MoveToListItem(Any* list, int index, AnyView* args, int position) {
  list[index] = Any::Adopt(std::exchange(args[position], AnyView()));
  return 0;
}

}  // namespace

std::span<const HostSymbol> FfiCallSymbols() {
  static const HostSymbol kSymbols[] = {
      Supply("TVMBackendAnyListMoveFromPackedReturn", &MoveToListItem),
      Supply("TVMBackendAnyListResetItem", &ResetListItem),
      Supply("TVMBackendAnyListSetPackedArg", &ReadListItem),
      Supply("TVMFFIBacktrace", &Backtrace),
      Supply("TVMFFIEnvCheckSignals", [] { return 0; }),
      Supply("TVMFFIEnvGetStream", []() -> void* { return nullptr; }),
      Supply("TVMFFIEnvModLookupFromImports", &LookUp),
      Supply("TVMFFIEnvModRegisterSystemLibSymbol", &RegisterLinked, kSharesCode),
      Supply("TVMFFIErrorCreate", &CreateError),
      Supply("TVMFFIErrorMoveFromRaised", &TakeRaised),
      Supply("TVMFFIErrorSetRaised", &Raise, kSharesCode),
      Supply("TVMFFIErrorSetRaisedFromCStr", &RaiseText),
      Supply("TVMFFIErrorSetRaisedFromCStrParts", &RaiseParts),
      Supply("TVMFFIFunctionCall", &Call),
      Supply("TVMFFIFunctionCreate", &CreateFunction, kSharesCode),
      Supply("TVMFFIFunctionGetGlobal", &GetGlobal),
      Supply("TVMFFIFunctionSetGlobal", &SetGlobal, kSharesCode),
      Supply("TVMFFIFunctionSetGlobalFromMethodInfo", &SetGlobalFromMethod, kSharesCode),
      Supply("TVMFFIHandleDeinitOnce", &DeinitializeOnce),
      Supply("TVMFFIHandleInitOnce", &InitializeOnce),
  };
  return kSymbols;
}

}  // namespace ferrule
