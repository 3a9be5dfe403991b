#include "ferrule/core/array.h"

namespace ferrule {

ObjectPtr<ArrayNode> ArrayNode::Make(std::span<const Any> items, size_t capacity) {
  auto node = detail::ObjectAccess::Make<ArrayNode>(capacity * sizeof(Any), capacity);
  for (const Any& item : items) new (node->data_ + node->size_++) Any(item);
  return node;
}

ArrayNode::~ArrayNode() {
  for (size_t i = 0; i < size_; ++i) data_[i].~Any();
}

}  // namespace ferrule
