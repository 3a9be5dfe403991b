#ifndef FERRULE_TOOLING_FLAGS_H_
#define FERRULE_TOOLING_FLAGS_H_

#include <span>
#include <string>
#include <vector>

#include "ferrule/core/export.h"

namespace ferrule {

inline constexpr int kMaxFlagFileDepth = 16;

// Puts command-line arguments in one form: each `--flagfile` is replaced by the flags in its file,
// `--name=value` becomes two arguments, and underscores in names become dashes. `switches` are the
// flags that take no value, written with dashes.
FERRULE_API std::vector<std::string> NormalizeFlags(std::span<const std::string> arguments,
                                                    std::span<const std::string> switches);

}  // namespace ferrule

#endif  // FERRULE_TOOLING_FLAGS_H_
