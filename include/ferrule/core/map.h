#ifndef FERRULE_CORE_MAP_H_
#define FERRULE_CORE_MAP_H_

#include <initializer_list>
#include <span>
#include <utility>

#include "ferrule/core/any.h"
#include "ferrule/core/index_iterator.h"

namespace ferrule {

// Strings, bytes and shapes are compared as keys by content, and other objects by identity.
class FERRULE_API MapNode : public Object {
 public:
  FERRULE_FIXED_OBJECT(MapNode, kMap);
  using Item = std::pair<Any, Any>;

  // A copy of `source`, or an empty map if that is null.
  static ObjectPtr<MapNode> Make(const MapNode* source);

  std::span<const Item> items() const;
  const Any* Find(const AnyView& key) const;
  const Any& At(const AnyView& key) const;
  void Set(Any key, Any value);

 protected:
  MapNode() = default;
};

// A hash map in insertion order, with value semantics like Array's.
template <typename K, typename V>
class Map : public Ref<MapNode> {
 public:
  using value_type = std::pair<K, V>;
  using iterator = IndexIterator<Map, value_type>;
  using const_iterator = iterator;

  Map() : Ref(MapNode::Make(nullptr)) {}
  explicit Map(ObjectPtr<MapNode> node) : Ref(std::move(node)) {}
  Map(std::initializer_list<value_type> items) : Map() {
    for (const value_type& item : items) Set(item.first, item.second);
  }

  size_t size() const { return defined() ? get()->items().size() : 0; }
  bool empty() const { return size() == 0; }
  iterator begin() const { return {this, 0}; }
  iterator end() const { return {this, size()}; }

  size_t count(const K& key) const {
    return defined() && get()->Find(TypeTraits<K>::Make(key)) != nullptr ? 1 : 0;
  }
  V at(const K& key) const { return get()->At(TypeTraits<K>::Make(key)).template As<V>(); }
  V operator[](const K& key) const { return at(key); }

  value_type ItemAt(size_t index) const {
    CheckIndex(index, size());
    const MapNode::Item& item = get()->items()[index];
    return {item.first.As<K>(), item.second.As<V>()};
  }

  void Set(K key, V value) {
    if (!unique()) *this = Map(MapNode::Make(get()));
    mutable_node()->Set(std::move(key), std::move(value));
  }
};

template <typename K, typename V>
struct TypeTraits<Map<K, V>> : ObjectTraits<Map<K, V>> {
  static std::string Name() {
    return StrCat("Map[", TypeTraits<K>::Name(), ", ", TypeTraits<V>::Name(), "]");
  }
  static bool Check(const AnyView& value) {
    if (value.type_index() != TypeIndex::kMap) return false;
    for (const MapNode::Item& item : TypeTraits::GetNode(value)->items()) {
      if (!item.first.Is<K>() || !item.second.Is<V>()) return false;
    }
    return true;
  }
};

}  // namespace ferrule

#endif  // FERRULE_CORE_MAP_H_
