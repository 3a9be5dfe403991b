#ifndef FERRULE_TOOLING_SCALAR_TEXT_H_
#define FERRULE_TOOLING_SCALAR_TEXT_H_

#include <optional>
#include <string>
#include <string_view>

#include "ferrule/device/ndarray.h"

namespace ferrule {

// `5`, `0x10`, `1e-3`, `inf` or `true`, at full width; nothing if the text is none of these.
std::optional<Any> ParseBareScalar(std::string_view text);

// The one element of a tensor of rank 0, if it is a number.
std::optional<Any> ScalarOf(const NDArray& tensor);

// In double quotes, with \", \\ and \xNN escapes. Text with no quotes around it reads as it is.
std::string FormatString(std::string_view text);
std::string ParseString(std::string_view text);

}  // namespace ferrule

#endif  // FERRULE_TOOLING_SCALAR_TEXT_H_
