#include "ferrule/core/error.h"

#include <algorithm>
#include <new>

#include "core/permanent.h"
#include "ferrule/core/any.h"

namespace ferrule {
namespace {

// The fields are tvm-ffi's, in its order. Both texts follow the node, each ending in a NUL.
struct ErrorNode final : Object {
  FERRULE_FIXED_OBJECT(ErrorNode, kError);

  ErrorNode(std::string_view kind_text, std::string_view message_text, ObjectRef origin)
      : context(std::move(origin)) {
    char* storage = reinterpret_cast<char*>(this + 1);
    kind = Store(kind_text, storage);
    message = Store(message_text, storage + kind.size + 1);
  }

  static ByteSpan Store(std::string_view text, char* storage) {
    *std::copy(text.begin(), text.end(), storage) = '\0';
    return {storage, text.size()};
  }

  static void IgnoreBacktrace(void* /*error*/, const ByteSpan* /*text*/, int32_t /*mode*/) {}

  ByteSpan kind{};
  ByteSpan message{};
  ByteSpan backtrace{"", 0};
  void (*update_backtrace)(void*, const ByteSpan*, int32_t) = &IgnoreBacktrace;
  ObjectRef cause;
  ObjectRef context;
};

const ErrorNode& NodeOf(const ObjectRef& ref) { return *static_cast<const ErrorNode*>(ref.get()); }

// Made ahead of need, because reporting it must not allocate.
const Error& OutOfMemory() {
  static const Error& error = MakePermanent<Error>(kMemoryError, "out of memory");
  return error;
}
[[maybe_unused]] const Error& prepared_out_of_memory = OutOfMemory();

Error TranslateCurrentException() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return OutOfMemory();
  } catch (const std::exception& error) {
    return {kRuntimeError, error.what()};
  } catch (...) {
    return {kRuntimeError, "an exception of unknown type was thrown"};
  }
}

}  // namespace

Error::Error(std::string_view kind, std::string_view message, ObjectRef cause)
    : node_(detail::ObjectAccess::Make<ErrorNode>(kind.size() + message.size() + 2, kind, message,
                                                  std::move(cause))) {}

Error Error::FromObject(ObjectRef object) {
  const auto* node = object.as<ErrorNode>();
  if (node == nullptr) Throw(kTypeError, "what was raised is not an error");
  if (node->update_backtrace == &ErrorNode::IgnoreBacktrace) return Error(std::move(object));
  return {node->kind.view(), node->message.view()};
}

const ObjectRef& Error::cause() const { return NodeOf(node_).context; }

std::string_view Error::kind() const { return NodeOf(node_).kind.view(); }
std::string_view Error::message() const { return NodeOf(node_).message.view(); }
const char* Error::what() const noexcept { return NodeOf(node_).message.data; }

Error Error::WithContext(std::string_view doing) const {
  return {kind(), StrCat(doing, ": ", message()), cause()};
}

Error Error::FromCurrentException() noexcept {
  try {
    return TranslateCurrentException();
  } catch (const std::bad_alloc&) {
    return OutOfMemory();
  }
}

void detail::ThrowPieces(std::string_view kind, std::initializer_list<TextPiece> message) {
  // Built apart from the throw, so that this frame has nothing to clean up while unwinding.
  const auto make = [&] { return Error(kind, Concat(message)); };
  throw make();
}

void detail::ThrowBadIndex(size_t index, size_t size) {
  Throw(kIndexError, "index ", static_cast<int64_t>(index), " is out of range for ",
        CountOf(size, "element"));
}

}  // namespace ferrule
