// Intrusively counted objects. The header and the fixed type indices are those of tvm-ffi.
#ifndef FERRULE_CORE_OBJECT_H_
#define FERRULE_CORE_OBJECT_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "ferrule/core/export.h"

namespace ferrule {

class Any;
class Object;

struct TypeIndex {
  enum : int32_t {
    kNone = 0,
    kInt = 1,
    kBool = 2,
    kFloat = 3,
    kPointer = 4,
    kDataType = 5,
    kDevice = 6,
    kTensorPointer = 7,
    kCString = 8,
    kBytesPointer = 9,
    kSmallString = 11,
    kSmallBytes = 12,
    kObject = 64,
    kString = 65,
    kBytes = 66,
    kError = 67,
    kFunction = 68,
    kShape = 69,
    kNDArray = 70,
    kArray = 71,
    kMap = 72,
    kModule = 73,
    kFirstDynamic = 128,
  };
};

// A read-only field; make one with Field<>() from reflection.h.
struct FieldInfo {
  std::string_view name;
  Any (*get)(const Object*);
};

struct TypeInfo {
  int32_t index;
  std::string_view key;
  std::span<const int32_t> ancestors;  // From Object down to the parent.
  std::span<const FieldInfo> fields;   // Inherited fields come first.
};

FERRULE_API const TypeInfo& GetTypeInfo(int32_t type_index);

namespace detail {

FERRULE_API int32_t RegisterType(std::string_view key, std::string_view class_name,
                                 size_t class_size, int32_t parent,
                                 std::initializer_list<FieldInfo> fields);
FERRULE_API bool HasAncestor(int32_t type_index, int32_t ancestor, size_t ancestor_depth) noexcept;

struct ObjectAccess;

// Hidden, or the dynamic linker would share the index between two runtimes and unload neither.
template <typename T>
struct __attribute__((visibility("hidden"))) TypeIndexOf {
  static int32_t Get(int32_t (*declare)()) {
    static const int32_t index = declare();
    return index;
  }
};

}  // namespace detail

// Declares an object type, in the public section of its class:
//   FERRULE_OBJECT(PointNode, ferrule::Object, "demo.Point", ferrule::Field<&PointNode::x>("x"));
#define FERRULE_OBJECT(Class, Parent, Key, ...)                                          \
  static int32_t RuntimeTypeIndex() {                                                    \
    static_assert(std::is_base_of_v<Parent, Class>);                                     \
    return ::ferrule::detail::TypeIndexOf<Class>::Get([] {                               \
      return ::ferrule::detail::RegisterType(Key, #Class, sizeof(Class),                 \
                                             Parent::RuntimeTypeIndex(), {__VA_ARGS__}); \
    });                                                                                  \
  }                                                                                      \
  [[maybe_unused]] static constexpr size_t kTypeDepth = Parent::kTypeDepth + 1;          \
  using DeclaredType = Class

#define FERRULE_FIXED_OBJECT(Class, Index)                                            \
  static constexpr int32_t RuntimeTypeIndex() { return ::ferrule::TypeIndex::Index; } \
  [[maybe_unused]] static constexpr size_t kTypeDepth = 1;                            \
  using DeclaredType = Class

class Object {
 public:
  static constexpr int32_t RuntimeTypeIndex() { return TypeIndex::kObject; }
  static constexpr size_t kTypeDepth = 0;
  using DeclaredType = Object;

  Object() = default;
  // A copy is a new object, with its own count.
  Object(const Object& /*other*/) {}
  Object& operator=(const Object&) = delete;

  int32_t type_index() const { return type_index_; }
  std::string_view GetTypeKey() const { return GetTypeInfo(type_index_).key; }
  uint32_t use_count() const {
    return static_cast<uint32_t>(__atomic_load_n(&counts_, __ATOMIC_ACQUIRE));
  }

  template <typename T>
  bool IsInstance() const {
    return IsInstance<T>(type_index_);
  }

  template <typename T>
  static bool IsInstance(int32_t type_index) {
    static_assert(std::is_same_v<typename T::DeclaredType, T>, "T needs its own FERRULE_OBJECT");
    if (type_index == T::RuntimeTypeIndex()) return true;
    if constexpr (std::is_final_v<T>) return false;
    return detail::HasAncestor(type_index, T::RuntimeTypeIndex(), T::kTypeDepth);
  }

  void IncRef() const { __atomic_fetch_add(&counts_, 1, __ATOMIC_RELAXED); }

  void DecRef() const {
    // Nobody can race with the only owner, so it skips the atomic update.
    if (__atomic_load_n(&counts_, __ATOMIC_ACQUIRE) == kOneOwner) {
      Delete(kDestroy | kFree);
    } else if (static_cast<uint32_t>(__atomic_fetch_sub(&counts_, 1, __ATOMIC_ACQ_REL)) == 1) {
      ReleaseLastStrong();
    }
  }

 private:
  friend struct detail::ObjectAccess;

  // The low half counts strong references, which together hold one weak one in the high half.
  static constexpr uint64_t kOneWeak = uint64_t{1} << 32;
  static constexpr uint64_t kOneOwner = kOneWeak + 1;
  static constexpr int kDestroy = 1;
  static constexpr int kFree = 2;

  void Delete(int flags) const {
    if (deleter_ != nullptr) deleter_(const_cast<Object*>(this), flags);
  }
  FERRULE_API void ReleaseLastStrong() const;

  mutable uint64_t counts_ = kOneOwner;
  int32_t type_index_ = TypeIndex::kObject;
  [[maybe_unused]] uint32_t padding_ = 0;
  void (*deleter_)(void*, int) = nullptr;
};

template <typename T>
class ObjectPtr {
 public:
  ObjectPtr() = default;
  ObjectPtr(std::nullptr_t) {}
  ObjectPtr(const ObjectPtr& other) : ObjectPtr(Share(other.node_)) {}
  ObjectPtr(ObjectPtr&& other) noexcept : node_(other.release()) {}
  template <typename U>
    requires std::is_convertible_v<U*, T*>
  ObjectPtr(ObjectPtr<U> other) : node_(other.release()) {}
  ~ObjectPtr() {
    if (node_ != nullptr) node_->DecRef();
  }
  ObjectPtr& operator=(ObjectPtr other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }

  // Takes over a reference that the caller holds.
  static ObjectPtr Adopt(T* node) {
    ObjectPtr pointer;
    pointer.node_ = node;
    return pointer;
  }
  // Adds a reference.
  static ObjectPtr Share(T* node) {
    if (node != nullptr) node->IncRef();
    return Adopt(node);
  }

  T* get() const { return node_; }
  T* operator->() const { return node_; }
  T& operator*() const { return *node_; }
  explicit operator bool() const { return node_ != nullptr; }
  bool operator==(const ObjectPtr&) const = default;
  uint32_t use_count() const { return node_ != nullptr ? node_->use_count() : 0; }
  // Hands the reference to the caller.
  T* release() { return std::exchange(node_, nullptr); }

 private:
  T* node_ = nullptr;
};

namespace detail {

struct ObjectAccess {
  // Builds a T with `extra` bytes of storage behind it, in one allocation.
  template <typename T, typename... Args>
  static ObjectPtr<T> Make(size_t extra, Args&&... args) {
    const int32_t type_index = T::RuntimeTypeIndex();
    struct Storage {
      void* address;
      ~Storage() {
        if (address != nullptr) Free<T>(address);
      }
    } storage{Allocate<T>(sizeof(T) + extra)};
    T* node = new (storage.address) T(std::forward<Args>(args)...);
    storage.address = nullptr;
    return Own(node, type_index, &DeleteWith<T, &Free<T>>);
  }

  // Completes a new object whose memory is `deleter`'s to free.
  template <typename T>
  static ObjectPtr<T> Own(T* node, int32_t type_index, void (*deleter)(void*, int)) {
    static_cast<Object*>(node)->type_index_ = type_index;
    static_cast<Object*>(node)->deleter_ = deleter;
    return ObjectPtr<T>::Adopt(node);
  }

  // A deleter, for memory that `kFree` gives back.
  template <typename T, void (*kFree)(void*)>
  static void DeleteWith(void* header, int flags) {
    T* node = static_cast<T*>(static_cast<Object*>(header));
    if ((flags & Object::kDestroy) != 0) node->T::~T();
    if ((flags & Object::kFree) != 0) kFree(node);
  }

 private:
  template <typename T>
  static constexpr bool kOverAligned = alignof(T) > __STDCPP_DEFAULT_NEW_ALIGNMENT__;

  template <typename T>
  static void* Allocate(size_t size) {
    return kOverAligned<T> ? ::operator new(size, std::align_val_t{alignof(T)})
                           : ::operator new(size);
  }

  template <typename T>
  static void Free(void* address) {
    kOverAligned<T> ? ::operator delete(address, std::align_val_t{alignof(T)})
                    : ::operator delete(address);
  }
};

}  // namespace detail

template <typename T, typename... Args>
ObjectPtr<T> make_object(Args&&... args) {
  return detail::ObjectAccess::Make<T>(0, std::forward<Args>(args)...);
}

// A shared handle to any object, or null.
class ObjectRef {
 public:
  using NodeType = Object;

  ObjectRef() = default;
  ObjectRef(std::nullptr_t) {}
  template <typename T>
  ObjectRef(ObjectPtr<T> node) : node_(std::move(node)) {}

  const Object* get() const { return node_.get(); }
  const Object* operator->() const { return node_.get(); }
  bool defined() const { return node_.get() != nullptr; }
  explicit operator bool() const { return defined(); }
  bool operator==(std::nullptr_t) const { return !defined(); }
  bool same_as(const ObjectRef& other) const { return node_ == other.node_; }
  uint32_t use_count() const { return node_.use_count(); }
  bool unique() const { return use_count() == 1; }

  // The node as a T, or null if it is something else. Takes constant time.
  template <typename T>
  const T* as() const {
    return defined() && node_->IsInstance<T>() ? static_cast<const T*>(get()) : nullptr;
  }

  // Hands the reference to the caller, for C interfaces.
  Object* release() { return node_.release(); }

 protected:
  Object* mutable_node() const { return node_.get(); }

 private:
  ObjectPtr<Object> node_;
};

// A typed handle: `using Point = Ref<PointNode>`, or derive from it to add methods.
template <typename Node, typename Base = ObjectRef>
class Ref : public Base {
 public:
  using NodeType = Node;

  Ref() = default;
  Ref(std::nullptr_t) {}
  template <typename T>
    requires std::is_base_of_v<Node, T>
  Ref(ObjectPtr<T> node) : Base(std::move(node)) {}
  template <typename T, typename OtherBase>
    requires(std::is_base_of_v<Node, T> && !std::is_same_v<Node, T>)
  Ref(Ref<T, OtherBase> derived) : Base(ObjectPtr<T>::Adopt(static_cast<T*>(derived.release()))) {}

  const Node* get() const { return static_cast<const Node*>(ObjectRef::get()); }
  const Node* operator->() const { return get(); }

 protected:
  Node* mutable_node() const { return static_cast<Node*>(ObjectRef::mutable_node()); }
};

// A new handle to an object that is already owned elsewhere.
template <typename Handle = ObjectRef, typename Node>
Handle GetRef(const Node* node) {
  return Handle(ObjectPtr<Node>::Share(const_cast<Node*>(node)));
}

}  // namespace ferrule

#endif  // FERRULE_CORE_OBJECT_H_
