// Type-erased functions with tvm-ffi's calling convention.
#ifndef FERRULE_CORE_FUNCTION_H_
#define FERRULE_CORE_FUNCTION_H_

#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "ferrule/core/any.h"
#include "ferrule/core/string.h"

namespace ferrule {

// The borrowed arguments of a packed call.
class PackedArgs {
 public:
  PackedArgs() = default;
  PackedArgs(const AnyView* data, size_t size) : data_(data), size_(size) {}

  size_t size() const { return size_; }
  const AnyView* begin() const { return data_; }
  const AnyView* end() const { return data_ + size_; }
  const AnyView& operator[](size_t index) const {
    if (index >= size_) {
      Throw(kTypeError, "argument ", index, " is missing: the call has ",
            CountOf(size_, "argument"));
    }
    return data_[index];
  }

 private:
  const AnyView* data_ = nullptr;
  size_t size_ = 0;
};

struct ParameterInfo {
  std::string (*type_name)();
  bool (*accepts)(const AnyView&);
};

struct FunctionSignature {
  std::span<const ParameterInfo> parameters;
  std::string (*result_name)();
};

class FERRULE_API FunctionNode : public Object {
 public:
  FERRULE_FIXED_OBJECT(FunctionNode, kFunction);

  // In both entries `*result` must be none, and belongs to the caller afterwards.
  using StatusEntry = int (*)(void* self, const AnyView* args, int32_t count, Any* result);
  using ThrowingEntry = void (*)(const FunctionNode* self, const AnyView* args, int32_t count,
                                 Any* result);

  const StatusEntry status_entry = &CallAndCatch;
  // Where tvm-ffi looks for an entry that throws its own exceptions; ours would pass it by.
  const void* const foreign_entry = nullptr;
  const ThrowingEntry throwing_entry;
  const FunctionSignature* const signature;  // Null if the function does not declare one.

  FunctionNode(const FunctionNode&) = delete;

  // A function that tvm-ffi code made has only the status entry.
  bool is_native() const { return status_entry == &CallAndCatch; }

  // What messages call this function; empty if it has no name.
  std::string_view name() const;
  void NameIfAnonymous(std::string_view name) const;

 protected:
  explicit FunctionNode(ThrowingEntry entry, const FunctionSignature* declared = nullptr)
      : throwing_entry(entry), signature(declared) {}
  ~FunctionNode() {
    if (name_ != nullptr) name_->DecRef();
  }

 private:
  static int CallAndCatch(void* self, const AnyView* args, int32_t count, Any* result) noexcept;

  mutable const StringNode* name_ = nullptr;
};

namespace detail {

[[noreturn]] [[gnu::cold]] FERRULE_API void ThrowBadCall(const FunctionNode* function,
                                                         const AnyView* args, int32_t count);
[[noreturn]] [[gnu::cold]] FERRULE_API void ThrowNullCall();

// A handle that neither takes nor drops a reference.
template <typename Handle>
union BorrowedHandle {
  explicit BorrowedHandle(typename Handle::NodeType* node)
      : handle(ObjectPtr<typename Handle::NodeType>::Adopt(node)) {}
  ~BorrowedHandle() {}  // NOLINT(modernize-use-equals-default): a default would be deleted.
  operator const Handle&() const { return handle; }

  Handle handle;
};

template <typename Parameter, typename T = std::decay_t<Parameter>>
auto Unpack(const AnyView& value) {
  if constexpr (std::is_same_v<Parameter, const T&> &&
                requires { requires TypeTraits<T>::kBorrowable; }) {
    return BorrowedHandle<T>(TypeTraits<T>::GetNode(value));
  } else {
    return TypeTraits<T>::Get(value);
  }
}

template <typename Parameter>
constexpr bool kHasUsualForm = requires { TypeTraits<std::decay_t<Parameter>>::kUsualIndex; };

template <typename Parameter, typename T = std::decay_t<Parameter>>
bool IsUsual(const AnyView& value) {
  if constexpr (kHasUsualForm<T>) {
    return __builtin_expect(value.type_index() == TypeTraits<T>::kUsualIndex, true);
  } else {
    return value.Is<T>();
  }
}

template <typename Signature>
struct Unpacker;

template <typename Result, typename... Parameters>
struct Unpacker<Result(Parameters...)> {
  static_assert((Packable<Parameters> && ...), "a parameter type has no TypeTraits");
  static_assert(std::is_void_v<Result> || Packable<Result>, "the result type has no TypeTraits");

  using Returned = std::conditional_t<std::is_void_v<Result>, std::nullptr_t, std::decay_t<Result>>;
  // With a spare element, since an array cannot be empty.
  static constexpr ParameterInfo kParameters[] = {{&TypeTraits<std::decay_t<Parameters>>::Name,
                                                   &TypeTraits<std::decay_t<Parameters>>::Check}...,
                                                  {}};
  static constexpr FunctionSignature kDeclared = {{kParameters, sizeof...(Parameters)},
                                                  &TypeTraits<Returned>::Name};
  static constexpr const FunctionSignature* kSignature = &kDeclared;

  template <typename Body>
  static void Call(const FunctionNode* self, Body& body, const AnyView* args, int32_t count,
                   Any* result) {
    Call(self, body, args, count, result, std::index_sequence_for<Parameters...>());
  }

 private:
  template <typename Body, size_t... kAt>
  static void Call(const FunctionNode* self, Body& body, const AnyView* args, int32_t count,
                   Any* result, std::index_sequence<kAt...> /*positions*/) {
    if (count == sizeof...(Parameters) && (IsUsual<Parameters>(args[kAt]) && ...)) [[likely]] {
      return Invoke<Body, kAt...>(body, args, result);
    }
    if constexpr ((kHasUsualForm<Parameters> || ...)) {
      CallUnusual<Body, kAt...>(self, body, args, count, result);
    } else {
      ThrowBadCall(self, args, count);
    }
  }

  // Kept apart, so that the usual path is straight-line code that knows its types.
  template <typename Body, size_t... kAt>
  [[gnu::noinline]] static void CallUnusual(const FunctionNode* self, Body& body,
                                            const AnyView* args, int32_t count, Any* result) {
    if (count != sizeof...(Parameters) || !(args[kAt].Is<std::decay_t<Parameters>>() && ...))
      ThrowBadCall(self, args, count);
    Invoke<Body, kAt...>(body, args, result);
  }

  template <typename Body, size_t... kAt>
  [[gnu::always_inline]] static void Invoke(Body& body, const AnyView* args, Any* result) {
    if constexpr (std::is_void_v<Result>) {
      body(static_cast<Parameters>(Unpack<Parameters>(args[kAt]))...);
    } else {
      new (result)
          Any(static_cast<Result>(body(static_cast<Parameters>(Unpack<Parameters>(args[kAt]))...)));
    }
  }
};

// A body in packed form reads its own arguments.
using PackedSignature = void(PackedArgs, Any*);

template <>
struct Unpacker<PackedSignature> {
  static constexpr const FunctionSignature* kSignature = nullptr;
  template <typename Body>
  static void Call(const FunctionNode* /*self*/, Body& body, const AnyView* args, int32_t count,
                   Any* result) {
    body(PackedArgs(args, static_cast<size_t>(count)), result);
  }
};

template <typename Signature, typename Body>
class CallableNode final : public FunctionNode {
 public:
  explicit CallableNode(Body body)
      : FunctionNode(&Enter, Unpacker<Signature>::kSignature), body_(std::move(body)) {}

 private:
  static void Enter(const FunctionNode* self, const AnyView* args, int32_t count, Any* result) {
    Unpacker<Signature>::Call(self, static_cast<const CallableNode*>(self)->body_, args, count,
                              result);
  }

  mutable Body body_;
};

// Declared only, to deduce signatures. They match noexcept functions too.
template <typename R, typename... P>
auto DeduceSignature(R (*)(P...)) -> R (*)(P...);
template <typename R, typename C, typename... P>
auto DeduceSignature(R (C::*)(P...)) -> R (*)(P...);
template <typename R, typename C, typename... P>
auto DeduceSignature(R (C::*)(P...) const) -> R (*)(P...);
template <typename F>
auto DeduceSignature(const F&) -> decltype(DeduceSignature(&F::operator()));

template <typename F>
using SignatureOf = std::remove_pointer_t<decltype(DeduceSignature(std::declval<F>()))>;

}  // namespace detail

class PackedFunc : public Ref<FunctionNode> {
 public:
  using Ref::Ref;
  PackedFunc() = default;

  // From a function or function object: either one with ordinary parameters, which are checked
  // on every call, or one of the form `void(PackedArgs args, Any* result)`.
  template <typename Body, typename Signature = detail::SignatureOf<Body>>
    requires(!std::is_base_of_v<ObjectRef, Body>)
  PackedFunc(Body body, std::string_view name = {})
      : PackedFunc(WithSignature<Signature>(std::move(body), name)) {}

  template <typename Signature, typename Body>
  static PackedFunc WithSignature(Body body, std::string_view name = {}) {
    PackedFunc function(make_object<detail::CallableNode<Signature, Body>>(std::move(body)));
    if (!name.empty()) function->NameIfAnonymous(name);
    return function;
  }

  template <typename... Args>
  [[gnu::always_inline]] Any operator()(const Args&... args) const {
    // One expression, so that temporaries made for the arguments outlive the call.
    return CallList({TypeTraits<std::decay_t<const Args>>::Make(args)...});
  }

  [[gnu::always_inline]] Any CallPacked(PackedArgs args) const {
    if (!defined()) [[unlikely]]
      detail::ThrowNullCall();
    Any result;
    get()->throwing_entry(get(), args.begin(), static_cast<int32_t>(args.size()), &result);
    return result;
  }

 private:
  [[gnu::always_inline]] Any CallList(std::initializer_list<AnyView> args) const {
    return CallPacked({args.begin(), args.size()});
  }
};

template <typename Signature>
class TypedPackedFunc;

// A PackedFunc whose signature the C++ compiler checks at each call site.
template <typename Result, typename... Parameters>
class TypedPackedFunc<Result(Parameters...)> : public PackedFunc {
 public:
  TypedPackedFunc() = default;
  TypedPackedFunc(std::nullptr_t) {}
  TypedPackedFunc(PackedFunc function) : PackedFunc(std::move(function)) {}
  explicit TypedPackedFunc(ObjectPtr<FunctionNode> node) : PackedFunc(std::move(node)) {}

  template <typename Body>
    requires(!std::is_base_of_v<ObjectRef, Body> &&
             std::is_invocable_r_v<Result, Body&, Parameters...>)
  TypedPackedFunc(Body body, std::string_view name = {})
      : PackedFunc(WithSignature<Result(Parameters...)>(std::move(body), name)) {}

  [[gnu::always_inline]] Result operator()(const Parameters&... args) const {
    if constexpr (std::is_void_v<Result>) {
      PackedFunc::operator()(args...);
    } else {
      return PackedFunc::operator()(args...).template As<Result>();
    }
  }

  const PackedFunc& packed() const { return *this; }
};

}  // namespace ferrule

#endif  // FERRULE_CORE_FUNCTION_H_
