#include "ferrule/core/string.h"

#include <algorithm>

namespace ferrule {
namespace {

template <typename Node>
ObjectPtr<Node> CopyText(std::string_view text) {
  auto node = detail::ObjectAccess::Make<Node>(text.size() + 1);
  char* storage = reinterpret_cast<char*>(node.get() + 1);
  *std::copy(text.begin(), text.end(), storage) = '\0';
  node->text = {storage, text.size()};
  return node;
}

template <typename Node>
ObjectPtr<Node> ViewText(std::string_view text, ObjectRef owner) {
  auto node = make_object<Node>();
  node->text = {text.data(), text.size()};
  node->owner = std::move(owner);
  return node;
}

}  // namespace

String::String(std::string_view text) : TextRef(CopyText<StringNode>(text)) {}

String String::View(const char* text, ObjectRef owner) {
  return ViewText<StringNode>(text, std::move(owner));
}

Bytes::Bytes(std::string_view content) : TextRef(CopyText<BytesNode>(content)) {}

Bytes Bytes::View(std::string_view content, ObjectRef owner) {
  return ViewText<BytesNode>(content, std::move(owner));
}

}  // namespace ferrule
