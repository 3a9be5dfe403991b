// Checked reading of JSON, with errors that say which key held what.
#ifndef FERRULE_EXECUTOR_GRAPH_JSON_H_
#define FERRULE_EXECUTOR_GRAPH_JSON_H_

#include <simdjson.h>

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "core/strings.h"
#include "ferrule/core/error.h"

namespace ferrule {

class JsonValue {
 public:
  // `key` says where the value was found.
  JsonValue(simdjson::dom::element element, std::string_view key) : element_(element), key_(key) {}

  bool is_string() const { return element_.is_string(); }
  std::string_view AsString() const { return As<std::string_view>("a string"); }
  int64_t AsInt() const { return As<int64_t>("an integer"); }

  std::optional<JsonValue> Find(std::string_view key) const {
    simdjson::dom::element member;
    if (As<simdjson::dom::object>("an object").at_key(key).get(member) != simdjson::SUCCESS)
      return std::nullopt;
    return JsonValue(member, key);
  }

  JsonValue operator[](std::string_view key) const {
    if (const std::optional<JsonValue> member = Find(key)) return *member;
    Throw(kValueError, Quote(key_), " has no ", Quote(key));
  }

  // Takes time in proportion to `index`.
  JsonValue At(size_t index) const {
    simdjson::dom::element item;
    if (As<simdjson::dom::array>("an array").at(index).get(item) != simdjson::SUCCESS)
      Fail(StrCat("an array of at least ", index + 1));
    return {item, key_};
  }

  // `read(item)` for each item of an array.
  template <typename Read>
  auto Map(Read read) const {
    const auto array = As<simdjson::dom::array>("an array");
    std::vector<std::decay_t<std::invoke_result_t<Read, JsonValue>>> results;
    results.reserve(array.size());
    for (const simdjson::dom::element item : array)
      results.push_back(std::invoke(read, JsonValue(item, key_)));
    return results;
  }

 private:
  template <typename T>
  T As(std::string_view wanted) const {
    T value{};
    if (element_.get(value) != simdjson::SUCCESS) Fail(wanted);
    return value;
  }

  [[noreturn]] void Fail(std::string_view wanted) const {
    Throw(kValueError, "expected ", wanted, " in ", Quote(key_), " but found ",
          Quote(simdjson::minify(element_).substr(0, 60)));
  }

  simdjson::dom::element element_;
  std::string_view key_;
};

// Owns everything that its values refer to.
class JsonDocument {
 public:
  explicit JsonDocument(std::string_view text) {
    text = WithoutByteOrderMark(text);
    // simdjson reads a little past the end, and needs a copy only if that could cross a page.
    constexpr uintptr_t kSmallestPage = 4096;
    const uintptr_t last = reinterpret_cast<uintptr_t>(text.data()) + text.size() - 1;
    const bool needs_copy = text.size() < kSmallestPage ||
                            last % kSmallestPage + simdjson::SIMDJSON_PADDING >= kSmallestPage;
    const simdjson::error_code error =
        parser_.parse(text.data(), text.size(), needs_copy).get(root_);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error != simdjson::SUCCESS)
      Throw(kValueError, "the text is not valid UTF-8 JSON: ", simdjson::error_message(error));
  }
  JsonDocument(const JsonDocument&) = delete;

  JsonValue root() const { return {root_, "the top level"}; }

 private:
  simdjson::dom::parser parser_;
  simdjson::dom::element root_;
};

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_GRAPH_JSON_H_
