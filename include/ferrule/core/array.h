#ifndef FERRULE_CORE_ARRAY_H_
#define FERRULE_CORE_ARRAY_H_

#include <initializer_list>
#include <span>

#include "ferrule/core/any.h"
#include "ferrule/core/index_iterator.h"

namespace ferrule {

class FERRULE_API ArrayNode final : public Object {
 public:
  FERRULE_FIXED_OBJECT(ArrayNode, kArray);

  // A copy of `items`, with room for `capacity` in all.
  static ObjectPtr<ArrayNode> Make(std::span<const Any> items, size_t capacity);

  explicit ArrayNode(size_t capacity) : capacity_(capacity) {}
  ArrayNode(const ArrayNode&) = delete;
  ~ArrayNode();

  std::span<const Any> items() const { return {data_, size_}; }

 private:
  template <typename T>
  friend class Array;

  Any* data_ = reinterpret_cast<Any*>(this + 1);
  size_t size_ = 0;
  size_t capacity_;
  [[maybe_unused]] void (*buffer_deleter_)(void*) = nullptr;  // tvm-ffi's; null means inline.
};

// A sequence with value semantics: copies share the elements until one of them is changed.
template <typename T>
class Array : public Ref<ArrayNode> {
 public:
  using value_type = T;
  using iterator = IndexIterator<Array, T>;
  using const_iterator = iterator;

  Array() : Ref(ArrayNode::Make({}, 0)) {}
  explicit Array(ObjectPtr<ArrayNode> node) : Ref(std::move(node)) {}
  Array(std::initializer_list<T> items) : Array(items.begin(), items.end()) {}
  template <typename Iterator>
  Array(Iterator first, Iterator last) : Array() {
    for (; first != last; ++first) push_back(*first);
  }

  size_t size() const { return defined() ? get()->size_ : 0; }
  bool empty() const { return size() == 0; }
  iterator begin() const { return {this, 0}; }
  iterator end() const { return {this, size()}; }

  T operator[](size_t index) const { return ItemAt(index); }
  T ItemAt(size_t index) const {
    CheckIndex(index, size());
    return get()->data_[index].template As<T>();
  }

  void push_back(T item) {
    ArrayNode& node = Unshare(size() + 1);
    new (node.data_ + node.size_) Any(std::move(item));
    ++node.size_;
  }

  void Set(size_t index, T item) {
    CheckIndex(index, size());
    Unshare(size()).data_[index] = Any(std::move(item));
  }

 private:
  ArrayNode& Unshare(size_t needed) {
    if (!unique() || get()->capacity_ < needed) {
      const auto items = defined() ? get()->items() : std::span<const Any>();
      *this = Array(ArrayNode::Make(items, needed > items.size() ? 2 * needed : needed));
    }
    return *mutable_node();
  }
};

template <typename T>
struct TypeTraits<Array<T>> : ObjectTraits<Array<T>> {
  static std::string Name() { return StrCat("Array[", TypeTraits<T>::Name(), "]"); }
  static bool Check(const AnyView& value) {
    if (value.type_index() != TypeIndex::kArray) return false;
    for (const Any& item : TypeTraits::GetNode(value)->items()) {
      if (!item.Is<T>()) return false;
    }
    return true;
  }
};

}  // namespace ferrule

#endif  // FERRULE_CORE_ARRAY_H_
