// Errors across C boundaries: a status of 0 or -1, with the error left in a per-thread slot.
#ifndef FERRULE_CORE_STATUS_H_
#define FERRULE_CORE_STATUS_H_

#include "ferrule/core/error.h"

namespace ferrule {

FERRULE_API void SetLastError(const Error& error) noexcept;

// The calling thread's most recent error, or null.
FERRULE_API const Error* LastError() noexcept;

// Has an error been set that nobody has dealt with?
FERRULE_API bool HasRaisedError() noexcept;

// Marks the last error as dealt with, so that a later failure that sets none cannot inherit it.
FERRULE_API void ForgetRaisedError() noexcept;

// The error behind a non-zero `status` that `callee` has just returned.
FERRULE_API Error TakeRaisedError(int status, std::string_view callee);

// Runs `work` and turns any exception into a status. Exceptions stop here and nowhere else.
template <typename Work>
int CatchAsStatus(Work work) noexcept {
  try {
    work();
    return 0;
  } catch (const Error& error) {
    SetLastError(error);
  } catch (...) {
    SetLastError(Error::FromCurrentException());
  }
  return -1;
}

}  // namespace ferrule

#endif  // FERRULE_CORE_STATUS_H_
