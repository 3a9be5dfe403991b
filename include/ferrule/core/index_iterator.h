#ifndef FERRULE_CORE_INDEX_ITERATOR_H_
#define FERRULE_CORE_INDEX_ITERATOR_H_

#include <compare>
#include <cstddef>
#include <string>  // The lightest standard header that declares the iterator tags.

namespace ferrule {

// A random-access iterator for a container whose operator[] makes its elements on demand.
template <typename Container, typename Value>
class IndexIterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = Value;
  using difference_type = std::ptrdiff_t;
  using reference = Value;
  struct Arrow {
    Value value;
    const Value* operator->() const { return &value; }
  };
  using pointer = Arrow;

  IndexIterator() = default;
  IndexIterator(const Container* container, size_t index)
      : container_(container), index_(static_cast<difference_type>(index)) {}

  Value operator*() const { return container_->ItemAt(static_cast<size_t>(index_)); }
  pointer operator->() const { return {**this}; }
  Value operator[](difference_type offset) const { return *(*this + offset); }

  IndexIterator& operator+=(difference_type offset) {
    index_ += offset;
    return *this;
  }
  IndexIterator& operator-=(difference_type offset) { return *this += -offset; }
  IndexIterator& operator++() { return *this += 1; }
  IndexIterator& operator--() { return *this -= 1; }
  IndexIterator operator++(int) { return ++*this - 1; }
  IndexIterator operator--(int) { return --*this + 1; }
  friend IndexIterator operator+(IndexIterator it, difference_type offset) { return it += offset; }
  friend IndexIterator operator+(difference_type offset, IndexIterator it) { return it += offset; }
  friend IndexIterator operator-(IndexIterator it, difference_type offset) { return it -= offset; }
  difference_type operator-(const IndexIterator& other) const { return index_ - other.index_; }
  bool operator==(const IndexIterator& other) const { return index_ == other.index_; }
  auto operator<=>(const IndexIterator& other) const { return index_ <=> other.index_; }

 private:
  const Container* container_ = nullptr;
  difference_type index_ = 0;
};

}  // namespace ferrule

#endif  // FERRULE_CORE_INDEX_ITERATOR_H_
