#include "ferrule/core/map.h"

#include <unordered_map>
#include <vector>

#include "core/hash.h"
#include "ferrule/core/shape.h"

namespace ferrule {
namespace {

// What makes a key equal to another. `bytes` may point into the value that it came from.
struct KeyContent {
  int32_t type_index;
  std::string_view bytes;
  uint64_t payload = 0;

  bool operator==(const KeyContent&) const = default;
  uint64_t Hash() const { return HashName(bytes) ^ payload; }
};

KeyContent ContentOf(const AnyView& key) {
  if (key.is_string()) return {TypeIndex::kString, key.text()};
  if (key.is_bytes()) return {TypeIndex::kBytes, key.text()};
  if (key.type_index() == TypeIndex::kShape) {
    const ShapeNode* shape = ObjectTraits<Shape>::GetNode(key);
    return {TypeIndex::kShape,
            {reinterpret_cast<const char*>(shape->data), shape->size * sizeof(int64_t)}};
  }
  return {key.type_index(), {}, key.payload<uint64_t>()};
}

struct HashMapNode final : MapNode {
  // The position of `key` in `entries`, or their count.
  size_t Locate(const KeyContent& key) const {
    for (auto [it, end] = positions.equal_range(key.Hash()); it != end; ++it) {
      if (ContentOf(entries[it->second].first) == key) return it->second;
    }
    return entries.size();
  }

  std::vector<Item> entries;
  std::unordered_multimap<uint64_t, size_t> positions;
};

const HashMapNode& Storage(const MapNode* node) { return *static_cast<const HashMapNode*>(node); }

}  // namespace

ObjectPtr<MapNode> MapNode::Make(const MapNode* source) {
  return source != nullptr ? make_object<HashMapNode>(Storage(source)) : make_object<HashMapNode>();
}

std::span<const MapNode::Item> MapNode::items() const { return Storage(this).entries; }

const Any* MapNode::Find(const AnyView& key) const {
  const size_t position = Storage(this).Locate(ContentOf(key));
  return position < items().size() ? &items()[position].second : nullptr;
}

const Any& MapNode::At(const AnyView& key) const {
  if (const Any* value = Find(key)) return *value;
  Throw(kKeyError, "the map has no key ", key.is_string() ? Quote(key.text()) : key.Describe());
}

void MapNode::Set(Any key, Any value) {
  auto& map = *static_cast<HashMapNode*>(this);
  const size_t position = map.Locate(ContentOf(key));
  if (position == map.entries.size()) {
    const uint64_t hash = ContentOf(key).Hash();
    map.entries.emplace_back(std::move(key), Any());
    map.positions.emplace(hash, position);
  }
  map.entries[position].second = std::move(value);
}

}  // namespace ferrule
