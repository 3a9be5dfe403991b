#include "ferrule/core/shape.h"

#include <algorithm>

namespace ferrule {
namespace {

ObjectPtr<ShapeNode> CopyExtents(ShapeView extents) {
  auto node = detail::ObjectAccess::Make<ShapeNode>(extents.size_bytes());
  auto* storage = reinterpret_cast<int64_t*>(node.get() + 1);
  std::copy(extents.begin(), extents.end(), storage);
  node->data = storage;
  node->size = extents.size();
  return node;
}

}  // namespace

Shape::Shape(ShapeView extents) : Ref(CopyExtents(extents)) {}

std::string ToString(ShapeView shape) {
  return StrCat("[", Join(shape, [](int64_t extent) { return extent; }), "]");
}

}  // namespace ferrule
