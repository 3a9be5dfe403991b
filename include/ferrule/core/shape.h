#ifndef FERRULE_CORE_SHAPE_H_
#define FERRULE_CORE_SHAPE_H_

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#include "ferrule/core/any.h"

namespace ferrule {

// Borrowed extents: from a braced list, a vector, a span or a Shape.
class ShapeView : public std::span<const int64_t> {
 public:
  using span::span;
  ShapeView(std::span<const int64_t> extents) : span(extents) {}
  ShapeView(std::initializer_list<int64_t> extents) : span(extents.begin(), extents.size()) {}

  friend bool operator==(ShapeView a, ShapeView b) {
    if (a.size() != b.size()) return false;
    for (size_t i = 0; i < a.size(); ++i) {
      if (a[i] != b[i]) return false;
    }
    return true;
  }
};

// "[2, 3]".
FERRULE_API std::string ToString(ShapeView shape);

struct ShapeNode final : Object {
  FERRULE_FIXED_OBJECT(ShapeNode, kShape);

  const int64_t* data = nullptr;
  size_t size = 0;
};

// Immutable, shared extents.
class FERRULE_API Shape : public Ref<ShapeNode> {
 public:
  Shape() : Shape(ShapeView()) {}
  explicit Shape(ObjectPtr<ShapeNode> node) : Ref(std::move(node)) {}
  explicit Shape(ShapeView extents);
  Shape(std::initializer_list<int64_t> extents) : Shape(ShapeView(extents)) {}

  size_t size() const { return get()->size; }
  const int64_t* data() const { return get()->data; }
  const int64_t* begin() const { return data(); }
  const int64_t* end() const { return data() + size(); }
  int64_t operator[](size_t axis) const {
    CheckIndex(axis, size());
    return data()[axis];
  }
  bool operator==(const Shape& other) const { return ShapeView(*this) == ShapeView(other); }
};

using ShapeTuple = Shape;  // Classic TVM's name.

}  // namespace ferrule

#endif  // FERRULE_CORE_SHAPE_H_
