// Immutable, shared text and bytes.
#ifndef FERRULE_CORE_STRING_H_
#define FERRULE_CORE_STRING_H_

#include <string>
#include <string_view>

#include "ferrule/core/any.h"

namespace ferrule {

struct TextNode : Object {
  ByteSpan text{};
  ObjectRef owner;  // Null when the content follows the node.
};

struct StringNode final : TextNode {
  FERRULE_FIXED_OBJECT(StringNode, kString);
};

struct BytesNode final : TextNode {
  FERRULE_FIXED_OBJECT(BytesNode, kBytes);
};

// What String and Bytes share. A null handle reads as empty.
template <typename Node>
class TextRef : public Ref<Node> {
 public:
  using Ref<Node>::Ref;

  std::string_view view() const { return this->defined() ? this->get()->text.view() : ""; }
  operator std::string_view() const { return view(); }
  const char* data() const { return view().data(); }
  size_t size() const { return view().size(); }
  bool empty() const { return view().empty(); }
};

class FERRULE_API String : public TextRef<StringNode> {
 public:
  using TextRef::TextRef;
  String() : String(std::string_view()) {}
  String(std::string_view text);
  String(const char* text) : String(std::string_view(text)) {}
  String(const std::string& text) : String(std::string_view(text)) {}

  // Refers to `text` where it lies, keeping `owner` alive.
  static String View(const char* text, ObjectRef owner);

  const char* c_str() const { return data(); }
  std::string str() const { return std::string(view()); }

  template <typename T>
    requires std::is_convertible_v<const T&, std::string_view> && (!std::is_null_pointer_v<T>)
  bool operator==(const T& other) const {
    return view() == std::string_view(other);
  }
  bool operator==(const String& other) const { return view() == other.view(); }
  bool operator<(const String& other) const { return view() < other.view(); }
};

class FERRULE_API Bytes : public TextRef<BytesNode> {
 public:
  using TextRef::TextRef;
  Bytes() : Bytes(std::string_view()) {}
  explicit Bytes(std::string_view content);

  // Refers to `content` where it lies, keeping `owner` alive.
  static Bytes View(std::string_view content, ObjectRef owner);

  // A part of these bytes, which must lie within them.
  Bytes Slice(size_t offset, size_t count) const {
    return View(view().substr(offset, count), *this);
  }

  bool operator==(const Bytes& other) const { return view() == other.view(); }
};

template <typename Text>
struct StringTraits {
  static std::string Name() { return "str"; }
  static bool Check(const AnyView& value) { return value.is_string(); }
  static Text Get(const AnyView& value) { return Text(value.text()); }
  // A copy, because a borrowed C string could not hold a NUL and would need one at its end.
  static Any Make(std::string_view text) {
    return Any::Adopt(AnyView::FromObject(String(text).release()));
  }
};

template <>
struct TypeTraits<std::string> : StringTraits<std::string> {};
template <>
struct TypeTraits<std::string_view> : StringTraits<std::string_view> {};

// Accepts the borrowed and small forms too, by a copy.
template <typename Handle, bool (AnyView::*kAccepts)() const>
struct TextHandleTraits : ObjectTraits<Handle> {
  static constexpr bool kBorrowable = false;
  static bool Check(const AnyView& value) { return (value.*kAccepts)(); }
  static Handle Get(const AnyView& value) {
    return value.is_object() ? ObjectTraits<Handle>::Get(value) : Handle(value.text());
  }
};

template <>
struct TypeTraits<String> : TextHandleTraits<String, &AnyView::is_string> {};
template <>
struct TypeTraits<Bytes> : TextHandleTraits<Bytes, &AnyView::is_bytes> {};

}  // namespace ferrule

#endif  // FERRULE_CORE_STRING_H_
