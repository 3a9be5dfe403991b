// The 16-byte value that packed calls pass, laid out as tvm-ffi's.
#ifndef FERRULE_CORE_ANY_H_
#define FERRULE_CORE_ANY_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "ferrule/core/error.h"
#include "ferrule/core/object.h"

namespace ferrule {

struct ByteSpan {
  const char* data;
  size_t size;

  std::string_view view() const { return {data, size}; }
};

// Specialise this to pass a new C++ type through packed calls:
//   static std::string Name();             for messages
//   static bool Check(const AnyView&);     can the value be read as a T?
//   static T Get(const AnyView&);          reads it, after Check
//   static AnyView Make(const T&);         may return Any if it needs storage of its own
//   static constexpr int32_t kUsualIndex;  optional: the form that calls are made fastest for
template <typename T>
struct TypeTraits;

template <typename T>
concept Packable = requires { TypeTraits<std::decay_t<T>>::Name(); };

class AnyView;

namespace detail {
[[noreturn]] [[gnu::cold]] FERRULE_API void ThrowBadCast(const AnyView& value,
                                                         std::string (*wanted)());
}  // namespace detail

// A value that owns nothing: it is valid while whatever it was made from lives.
class AnyView {
 public:
  AnyView() = default;

  template <typename Payload>
  static AnyView FromPayload(int32_t type_index, Payload payload) {
    static_assert(std::is_trivially_copyable_v<Payload> && sizeof(Payload) <= sizeof(uint64_t));
    AnyView view;
    view.tag_ = static_cast<uint32_t>(type_index);
    __builtin_memcpy(&view.payload_, &payload, sizeof(Payload));  // NOLINT(*-sizeof-expression)
    return view;
  }

  static AnyView FromObject(const Object* object) {
    return object != nullptr ? FromPayload(object->type_index(), object) : AnyView();
  }

  int32_t type_index() const { return static_cast<int32_t>(tag_); }
  bool is_none() const { return type_index() == TypeIndex::kNone; }
  bool is_object() const { return type_index() >= TypeIndex::kObject; }

  // The payload, unchecked.
  template <typename Payload>
  Payload payload() const {
    Payload value;
    __builtin_memcpy(&value, &payload_, sizeof(Payload));  // NOLINT(*-sizeof-expression)
    return value;
  }

  template <Packable T>
  bool Is() const {
    return TypeTraits<T>::Check(*this);
  }

  // The value as a T, or an error that names both types.
  template <Packable T>
  T As() const {
    if (!Is<T>()) [[unlikely]]
      detail::ThrowBadCast(*this, &TypeTraits<T>::Name);
    return TypeTraits<T>::Get(*this);
  }

  template <typename T>
    requires(!std::is_base_of_v<AnyView, T> && Packable<T>)
  operator T() const {
    return As<T>();
  }

  bool is_string() const {
    return type_index() == TypeIndex::kString || type_index() == TypeIndex::kCString ||
           type_index() == TypeIndex::kSmallString;
  }
  bool is_bytes() const {
    return type_index() == TypeIndex::kBytes || type_index() == TypeIndex::kBytesPointer ||
           type_index() == TypeIndex::kSmallBytes;
  }
  // The content of any form of string or bytes, unchecked. A small one lies in this view.
  FERRULE_API std::string_view text() const;

  // The type, and the value if it is a number, for messages: "int 300", "Array[str]".
  FERRULE_API std::string Describe() const;

 private:
  // The type index, and above it a small string's length; one word, so that one store sets both.
  uint64_t tag_ = TypeIndex::kNone;
  uint64_t payload_ = 0;
};

// A value that owns its object, string or bytes.
class Any : public AnyView {
 public:
  Any() = default;
  Any(const AnyView& view) : AnyView(view) {
    if (is_object()) {
      payload<Object*>()->IncRef();
    } else if (type_index() == TypeIndex::kCString || type_index() == TypeIndex::kBytesPointer) {
      OwnText();
    }
  }
  Any(const Any& other) : Any(static_cast<const AnyView&>(other)) {}
  Any(Any&& other) noexcept : AnyView(other.release()) {}

  template <typename T>
    requires(!std::is_base_of_v<AnyView, std::decay_t<T>> && Packable<T>)
  Any(T&& value) : Any(Own(std::forward<T>(value))) {}  // NOLINT(*-forwarding-reference-overload)

  ~Any() {
    if (is_object()) payload<Object*>()->DecRef();
  }

  Any& operator=(Any other) noexcept {
    std::swap<AnyView>(*this, other);
    return *this;
  }

  // Takes over the reference that the caller holds on `view`'s object.
  static Any Adopt(const AnyView& view) {
    Any value;
    static_cast<AnyView&>(value) = view;
    return value;
  }
  // Hands the reference to the caller.
  AnyView release() { return std::exchange<AnyView>(*this, AnyView()); }

 private:
  template <typename T>
  static Any Own(T&& value) {
    if constexpr (std::is_base_of_v<ObjectRef, T> && !std::is_const_v<T>) {
      return Adopt(FromObject(value.release()));  // An rvalue gives up its reference.
    } else {
      return TypeTraits<std::decay_t<T>>::Make(value);
    }
  }

  FERRULE_API void OwnText();
};

template <typename T>
  requires std::is_base_of_v<AnyView, T>
struct TypeTraits<T> {
  static std::string Name() { return "Any"; }
  static bool Check(const AnyView& /*value*/) { return true; }
  static T Get(const AnyView& value) { return value; }
  static AnyView Make(const AnyView& value) { return value; }
};

template <>
struct TypeTraits<std::nullptr_t> {
  static std::string Name() { return "None"; }
  static bool Check(const AnyView& value) { return value.is_none(); }
  static std::nullptr_t Get(const AnyView& /*value*/) { return nullptr; }
  static AnyView Make(std::nullptr_t) { return {}; }
};

template <typename T>
  requires std::is_integral_v<T>
struct TypeTraits<T> {
  static constexpr bool kIsBool = std::is_same_v<T, bool>;

  static std::string Name() {
    return kIsBool ? "bool" : StrCat(std::is_signed_v<T> ? "int" : "uint", 8 * sizeof(T));
  }
  // Classic TVM sends bools as integers, so each converts to the other where it fits.
  static bool Check(const AnyView& value) {
    const auto number = value.payload<int64_t>();
    return (value.type_index() == TypeIndex::kInt || value.type_index() == TypeIndex::kBool) &&
           static_cast<int64_t>(static_cast<T>(number)) == number &&
           (std::is_signed_v<T> || number >= 0);
  }
  static T Get(const AnyView& value) { return static_cast<T>(value.payload<int64_t>()); }
  static AnyView Make(T number) {
    if constexpr (std::is_unsigned_v<T> && sizeof(T) == sizeof(int64_t)) {
      if (number > uint64_t{std::numeric_limits<int64_t>::max()}) {
        Throw(kOverflowError, number, " does not fit the int64 that a packed call carries");
      }
    }
    return AnyView::FromPayload(kIsBool ? TypeIndex::kBool : TypeIndex::kInt,
                                static_cast<int64_t>(number));
  }
};

template <typename T>
  requires std::is_floating_point_v<T>
struct TypeTraits<T> {
  static std::string Name() { return StrCat("float", 8 * sizeof(T)); }
  static bool Check(const AnyView& value) {
    return value.type_index() == TypeIndex::kFloat || value.Is<int64_t>();
  }
  static T Get(const AnyView& value) {
    return value.type_index() == TypeIndex::kFloat ? static_cast<T>(value.payload<double>())
                                                   : static_cast<T>(value.payload<int64_t>());
  }
  static AnyView Make(T number) {
    return AnyView::FromPayload(TypeIndex::kFloat, static_cast<double>(number));
  }
};

template <>
struct TypeTraits<void*> {
  static std::string Name() { return "pointer"; }
  static bool Check(const AnyView& value) {
    return value.type_index() == TypeIndex::kPointer || value.is_none();
  }
  static void* Get(const AnyView& value) { return value.payload<void*>(); }
  static AnyView Make(void* pointer) { return AnyView::FromPayload(TypeIndex::kPointer, pointer); }
};

template <typename T>
  requires std::is_same_v<std::remove_const_t<T>, char>
struct TypeTraits<T*> {
  static std::string Name() { return "str"; }
  static bool Check(const AnyView& value) { return value.is_string(); }
  static T* Get(const AnyView& value) { return value.text().data(); }
  static AnyView Make(const char* text) {
    return text != nullptr ? AnyView::FromPayload(TypeIndex::kCString, text) : AnyView();
  }
};

// None is accepted only where the parameter is optional, so a handle parameter is never null.
template <Packable T>
struct TypeTraits<std::optional<T>> {
  static std::string Name() { return StrCat("Optional[", TypeTraits<T>::Name(), "]"); }
  static bool Check(const AnyView& value) { return value.is_none() || value.Is<T>(); }
  static std::optional<T> Get(const AnyView& value) {
    if (value.is_none()) return std::nullopt;
    return TypeTraits<T>::Get(value);
  }
  static auto Make(const std::optional<T>& value) -> decltype(TypeTraits<T>::Make(*value)) {
    if (!value) return {};
    return TypeTraits<T>::Make(*value);
  }
};

// How messages name the type with this index.
FERRULE_API std::string TypeName(int32_t type_index);

template <typename Handle>
struct ObjectTraits {
  using Node = typename Handle::NodeType;
  // The value holds the node itself, so a const reference parameter can borrow it.
  static constexpr bool kBorrowable = true;

  static std::string Name() { return TypeName(Node::RuntimeTypeIndex()); }
  static bool Check(const AnyView& value) { return Object::IsInstance<Node>(value.type_index()); }
  static Node* GetNode(const AnyView& value) {
    return static_cast<Node*>(value.payload<Object*>());
  }
  static Handle Get(const AnyView& value) { return GetRef<Handle>(GetNode(value)); }
  static AnyView Make(const ObjectRef& handle) { return AnyView::FromObject(handle.get()); }
};

template <typename Handle>
  requires std::is_base_of_v<ObjectRef, Handle>
struct TypeTraits<Handle> : ObjectTraits<Handle> {};

// A checked cast between handles.
template <typename Handle>
Handle Downcast(const ObjectRef& handle) {
  return AnyView::FromObject(handle.get()).As<Handle>();
}

}  // namespace ferrule

#endif  // FERRULE_CORE_ANY_H_
