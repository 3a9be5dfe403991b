#include "tooling/scalar_text.h"

#include "core/parse_number.h"
#include "core/strings.h"
#include "tooling/element.h"

namespace ferrule {

std::optional<Any> ParseBareScalar(std::string_view text) {
  if (EqualsIgnoringCase(text, "true")) return Any(true);
  if (EqualsIgnoringCase(text, "false")) return Any(false);
  int64_t integer = 0;
  const char* problem =
      ElementCodec(DataType::Int(64)).Parse(text, reinterpret_cast<char*>(&integer));
  if (problem == nullptr) return Any(integer);
  if (problem == ElementCodec::kOutOfRange)
    Throw(kOverflowError, Quote(text), " is out of range for i64");
  double real = 0;
  if (ElementCodec(DataType::Float(64)).Parse(text, reinterpret_cast<char*>(&real)) == nullptr)
    return Any(real);
  return std::nullopt;
}

std::optional<Any> ScalarOf(const NDArray& tensor) {
  const ElementCodec codec(tensor.dtype());
  if (tensor->ndim != 0 || !codec.is_numeric()) return std::nullopt;
  const long double number = codec.ToNumber(tensor.data<char>());
  if (codec.is_float()) return Any(static_cast<double>(number));
  if (tensor.dtype() == DataType::Bool()) return Any(number != 0);
  return number < 0 ? Any(static_cast<int64_t>(number)) : Any(static_cast<uint64_t>(number));
}

std::string FormatString(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return Escape(quoted) + '"';
}

std::string ParseString(std::string_view text) {
  if (text.size() < 2 || text.front() != '"' || text.back() != '"') return std::string(text);
  text = text.substr(1, text.size() - 2);
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest[0] != '\\') {
      plain += rest[0];
    } else if (rest.starts_with("\\\"") || rest.starts_with("\\\\")) {
      plain += text[++at];
    } else {
      const auto byte = rest.starts_with("\\x") && rest.size() >= 4
                            ? ParseNumber<uint8_t>(rest.substr(2, 2), 16)
                            : std::nullopt;
      if (!byte)
        Throw(kValueError, Quote(rest.substr(0, 4)),
              R"( is not one of the escapes \", \\ and \xNN)");
      plain += static_cast<char>(*byte);
      at += 3;
    }
  }
  return plain;
}

}  // namespace ferrule
