#include "ferrule/core/status.h"

#include <optional>
#include <utility>

#include "core/per_thread.h"

namespace ferrule {
namespace {

using ErrorSlot = PerThread<std::optional<Error>>;
constinit thread_local bool raised = false;

}  // namespace

void SetLastError(const Error& error) noexcept {
  try {
    ErrorSlot::Get() = error;
    raised = true;
  } catch (const std::bad_alloc&) {
    raised = false;  // The status still reports the failure.
  }
}

const Error* LastError() noexcept {
  const std::optional<Error>* slot = ErrorSlot::GetIfMade();
  return slot != nullptr && slot->has_value() ? &**slot : nullptr;
}

bool HasRaisedError() noexcept { return raised && LastError() != nullptr; }

void ForgetRaisedError() noexcept { raised = false; }

Error TakeRaisedError(int status, std::string_view callee) {
  if (std::exchange(raised, false) && LastError() != nullptr) {
    Error error = *LastError();
    // The text stays for C callers, but a cause may hold a great deal.
    if (error.cause()) ErrorSlot::Get() = Error(error.kind(), error.message());
    return error;
  }
  return {kRuntimeError, StrCat(callee, " failed with status ", status, " and gave no message")};
}

}  // namespace ferrule
