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

void ForgetRaisedError() noexcept { raised = false; }

Error TakeRaisedError(int status, std::string_view callee) {
  if (std::exchange(raised, false) && LastError() != nullptr) return *LastError();
  return {kRuntimeError, StrCat(callee, " failed with status ", status, " and gave no message")};
}

}  // namespace ferrule
