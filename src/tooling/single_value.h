#ifndef FERRULE_TOOLING_SINGLE_VALUE_H_
#define FERRULE_TOOLING_SINGLE_VALUE_H_

#include <string_view>

#include "ferrule/tooling/values.h"
#include "tooling/value_files.h"

namespace ferrule {

// Is this `@path`, `+path` or `*path`, rather than `+5` or `*16=BEEF`?
bool NamesArrayFile(std::string_view text);

// Reads any other form of value, for `slot`. With `strict`, it must have the slot's type and shape.
ParsedValue ParseSingleValue(std::string_view text, const Slots::Slot& slot, bool strict,
                             ValueFiles& files);

// Likewise for an array that came from a file.
Any FitArray(const NDArray& array, const Slots::Slot& slot, bool strict);

}  // namespace ferrule

#endif  // FERRULE_TOOLING_SINGLE_VALUE_H_
