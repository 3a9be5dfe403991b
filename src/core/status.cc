#include "ferrule/core/status.h"

#include <optional>
#include <utility>

#include "core/per_thread.h"
#include "core/raised_flag.h"

namespace ferrule {
namespace {

using ErrorSlot = PerThread<std::optional<Error>>;

}  // namespace

void SetLastError(const Error& error) noexcept {
  try {
    ErrorSlot::Get() = error;
    error_is_raised = true;
  } catch (const std::bad_alloc&) {
    error_is_raised = false;  // The status still reports the failure.
  }
}

const Error* LastError() noexcept {
  const std::optional<Error>* slot = ErrorSlot::GetIfMade();
  return slot != nullptr && slot->has_value() ? &**slot : nullptr;
}

bool HasRaisedError() noexcept { return error_is_raised && LastError() != nullptr; }

void ForgetRaisedError() noexcept { error_is_raised = false; }

Error TakeRaisedError(int status, std::string_view callee) {
  if (std::exchange(error_is_raised, false) && LastError() != nullptr) {
    Error error = *LastError();
    // The text stays for C callers, but a cause may hold a great deal.
    if (error.cause()) ErrorSlot::Get() = Error(error.kind(), error.message());
    return error;
  }
  return {kRuntimeError, StrCat(callee, " failed with status ", status, " and gave no message")};
}

}  // namespace ferrule
