// Reading the types that TVM prints into the notes of its checks.
#include "core/parse_number.h"
#include "core/strings.h"
#include "executor/vm/signature.h"

namespace ferrule::vm {
namespace {

constexpr int kDeepestType = 32;

// The arguments between the brackets that end `text`, which has at least those two.
std::vector<std::string_view> SplitArguments(std::string_view text) {
  std::vector<std::string_view> arguments;
  size_t start = text.find_first_of("([") + 1;
  int depth = 0;
  bool quoted = false;
  for (size_t at = start; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
    if (depth > 0 || (depth == 0 && c != ',')) continue;
    if (const std::string_view argument = Trim(text.substr(start, at - start)); !argument.empty())
      arguments.push_back(argument);
    if (depth < 0) break;
    start = at + 1;
  }
  return arguments;
}

// "n * T.int64(4)" becomes "n * 4".
std::string WithoutCasts(std::string_view expression) {
  constexpr std::string_view kCast = "T.int64(";
  constexpr size_t kLongest = 200;
  std::string text(expression.substr(0, kLongest));
  for (size_t at = text.find(kCast); at != std::string::npos; at = text.find(kCast)) {
    if (const size_t close = text.find(')', at); close != std::string::npos) text.erase(close, 1);
    text.erase(at, kCast.size());
  }
  return text;
}

void ReadExtents(std::string_view list, ValueType& type) {
  const std::vector<std::string_view> items = SplitArguments(list);
  if (items.size() > kMaxRank) return;
  type.extents.emplace();
  type.names.clear();
  for (const std::string_view item : items) {
    const std::string name = WithoutCasts(Unquote(item));
    const std::optional<uint32_t> extent = ParseNumber<uint32_t>(name);
    type.extents->push_back(extent ? int64_t{*extent} : -1);
    type.names.push_back(extent ? "" : name);
  }
}

DataType ReadDataType(std::string_view name) try {
  return DataType::Parse(Unquote(name));
} catch (const Error&) {
  return {};
}

void ReadArgument(std::string_view argument, ValueType& type) {
  if (argument.starts_with('(') || argument.starts_with('[')) ReadExtents(argument, type);
  if (argument.starts_with("dtype=")) type.dtype = ReadDataType(argument.substr(6));
  if (argument.starts_with('"') && type.dtype.bits == 0) type.dtype = ReadDataType(argument);
  if (!argument.starts_with("ndim=") || type.extents) return;
  if (const std::optional<size_t> rank = ParseNumber<size_t>(argument.substr(5));
      rank && *rank <= kMaxRank)
    type.extents.emplace(*rank, -1);
}

}  // namespace

std::optional<Annotation> Annotation::Parse(std::string_view text) {
  if (!text.starts_with("ErrorContext(")) return std::nullopt;
  Annotation note;
  for (const std::string_view argument : SplitArguments(text)) {
    const std::string_view key = argument.substr(0, argument.find('=') + 1);
    const std::string_view value = argument.substr(key.size());
    if (key == "fn=") note.function = value;
    if (key == "loc=") note.place = value;
    if (key == "param=") note.parameter = value;
    if (key == "annotation=") note.type = value;
  }
  return note;
}

ValueType::Shared ValueType::Parse(std::string_view text, int depth) {
  auto type = std::make_shared<ValueType>();
  const std::string_view head = text.substr(0, text.find('('));
  const std::string_view name = head.substr(head.rfind('.') + 1);
  const auto arguments = head != text ? SplitArguments(text) : std::vector<std::string_view>();
  if (name == "Tuple" && depth < kDeepestType) {
    type->kind = kTuple;
    for (const std::string_view item : arguments)
      type->size += type->items.emplace_back(Parse(item, depth + 1))->size;
  } else if (name == "Tensor" || name == "Shape" || name == "Prim") {
    type->kind = name == "Tensor" ? kTensor : name == "Shape" ? kShape : kScalar;
    for (const std::string_view argument : arguments) ReadArgument(argument, *type);
  } else if (name == "Callable" || name == "String") {
    type->kind = kOther;
  } else if (type->dtype = ReadDataType(name); type->dtype.bits != 0) {
    type->kind = kScalar;
  }
  return type;
}

}  // namespace ferrule::vm
