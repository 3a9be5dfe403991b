#ifndef FERRULE_CORE_ERROR_H_
#define FERRULE_CORE_ERROR_H_

#include <exception>
#include <string_view>

#include "ferrule/core/object.h"
#include "ferrule/core/text.h"

namespace ferrule {

// Kinds of error, named after the Python exceptions that they map to.
inline constexpr std::string_view kAttributeError = "AttributeError";
inline constexpr std::string_view kIndexError = "IndexError";
inline constexpr std::string_view kKeyError = "KeyError";
inline constexpr std::string_view kMemoryError = "MemoryError";
inline constexpr std::string_view kNotImplementedError = "NotImplementedError";
inline constexpr std::string_view kOSError = "OSError";
inline constexpr std::string_view kOverflowError = "OverflowError";
inline constexpr std::string_view kRuntimeError = "RuntimeError";
inline constexpr std::string_view kTypeError = "TypeError";
inline constexpr std::string_view kValueError = "ValueError";

// The only exception that the library throws, apart from std::bad_alloc.
class FERRULE_API Error : public std::exception {
 public:
  // `cause` travels with the error, for whoever raised it to recognise.
  Error(std::string_view kind, std::string_view message, ObjectRef cause = nullptr);

  // From an error object, ours or tvm-ffi's.
  static Error FromObject(ObjectRef object);
  const ObjectRef& object() const { return node_; }

  std::string_view kind() const;
  std::string_view message() const;
  const ObjectRef& cause() const;
  // The same text as message().
  const char* what() const noexcept override;

  // This error with "`doing`: " in front of its message.
  Error WithContext(std::string_view doing) const;

  // The exception being handled, whatever its type. Call it inside a catch block.
  static Error FromCurrentException() noexcept;

 private:
  explicit Error(ObjectRef node) : node_(std::move(node)) {}

  ObjectRef node_;
};

namespace detail {
[[noreturn]] [[gnu::cold]] FERRULE_API void ThrowPieces(std::string_view kind,
                                                        std::initializer_list<TextPiece> message);
[[noreturn]] [[gnu::cold]] FERRULE_API void ThrowBadIndex(size_t index, size_t size);
}  // namespace detail

// Throws an Error whose message is StrCat(message...).
template <typename... Pieces>
[[noreturn]] [[gnu::always_inline]] inline void Throw(std::string_view kind,
                                                      const Pieces&... message) {
  detail::ThrowPieces(kind, {message...});
}

inline void CheckIndex(size_t index, size_t size) {
  if (index >= size) detail::ThrowBadIndex(index, size);
}

// Runs `work`; if it throws an Error, puts `describe()` in front of the message.
template <typename Work, typename Describe>
decltype(auto) InContext(Work work, Describe describe) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.WithContext(describe());
  }
}

}  // namespace ferrule

#endif  // FERRULE_CORE_ERROR_H_
