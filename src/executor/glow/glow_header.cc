#include "executor/glow/glow_header.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "core/parse_number.h"
#include "core/strings.h"

namespace ferrule {
namespace {

constexpr std::array<std::pair<std::string_view, DataType>, 17> kElementTypes = {{
    {"float", DataType::Float(32)},
    {"float16", DataType::Float(16)},
    {"bfloat16", DataType::BFloat(16)},
    {"float64", DataType::Float(64)},
    {"bool", DataType::Bool()},
    {"index32", DataType::Int(32)},
    {"index64", DataType::Int(64)},
    {"uindex8", DataType::UInt(8)},
    {"i8", DataType::Int(8)},
    {"ui8", DataType::UInt(8)},
    {"i16", DataType::Int(16)},
    {"i32", DataType::Int(32)},
    {"i64", DataType::Int(64)},
    // Rows of bytes that end in their own scale and offset.
    {"ui8fused", DataType::UInt(8)},
    {"ui8fusedfp16", DataType::UInt(8)},
    {"ui4fused", DataType::UInt(8)},
    {"ui4fusedfp16", DataType::UInt(8)},
}};

// Removes and returns what comes before the first of `delimiters`, and removes that too.
std::string_view TakeUntil(std::string_view& text, std::string_view delimiters) {
  const std::string_view taken = text.substr(0, text.find_first_of(delimiters));
  text = Trim(text.substr(std::min(text.size(), taken.size() + 1)));
  return Trim(taken);
}

template <typename T>
T Number(std::string_view text) {
  if (const auto number = ParseNumber<T>(text)) return *number;
  Throw(kValueError, "expected a number but found ", Quote(text));
}

// The `Key: value` lines that describe one tensor.
struct Record {
  std::string_view name;
  std::map<std::string_view, std::string_view> fields;

  std::string_view operator[](std::string_view key) const {
    if (const auto found = fields.find(key); found != fields.end()) return found->second;
    Throw(kValueError, "it has no ", Quote(key));
  }
};

// "2 x 5", or "2:8 x 5" if rows of 5 are padded to 8. Old headers separate with commas.
void ReadDimensions(std::string_view text, GlowHeader::Tensor& tensor) {
  std::vector<int64_t> padded;
  for (int64_t next_padded = -1; !text.empty();) {
    std::string_view dimension = TakeUntil(text, "x,");
    tensor.shape.push_back(Number<int64_t>(TakeUntil(dimension, ":")));
    padded.push_back(next_padded >= 0 ? next_padded : tensor.shape.back());
    if (padded.back() < tensor.shape.back())
      Throw(kValueError, "a dimension is padded to less than its size");
    next_padded = dimension.empty() ? -1 : int64_t{Number<uint32_t>(dimension)};
  }
  tensor.bytes = ByteSize(padded, tensor.dtype);
  ByteSize(tensor.shape, tensor.dtype);
  tensor.strides.assign(padded.size(), 1);
  for (size_t axis = padded.size(); axis-- > 1;)
    tensor.strides[axis - 1] = tensor.strides[axis] * padded[axis];
}

GlowHeader::Tensor ReadTensor(const Record& record) {
  GlowHeader::Tensor tensor{std::string(record.name)};
  const std::string_view type = record["Type"];
  const std::string_view element = Trim(type.substr(0, type.find_first_of("[<")));
  const auto known = std::find_if(kElementTypes.begin(), kElementTypes.end(),
                                  [&](const auto& row) { return row.first == element; });
  if (known == kElementTypes.end()) Throw(kValueError, "unknown element type ", Quote(element));
  tensor.dtype = known->second;
  if (const size_t at = type.find("[S:");
      at != std::string_view::npos && element.find("fused") == std::string_view::npos) {
    std::string_view rest = type.substr(at + 3);
    tensor.scale = Number<double>(TakeUntil(rest, "O"));
    TakeUntil(rest, ":");
    tensor.zero_point = Number<int64_t>(TakeUntil(rest, "]"));
  }
  const bool has_shape = type.find('<') != std::string_view::npos;
  std::string_view dimensions = has_shape ? type : record["Shape"];
  TakeUntil(dimensions, has_shape ? "<" : "[");
  ReadDimensions(TakeUntil(dimensions, has_shape ? ">" : "]"), tensor);
  tensor.offset = Number<uint64_t>(record["Offset"]);
  if (Number<uint64_t>(record["Size"]) != tensor.bytes) {
    Throw(kValueError, "its size is ", record["Size"], " bytes but its type takes ", tensor.bytes);
  }
  return tensor;
}

class Parser {
 public:
  GlowHeader Parse(std::string_view text) {
    for (const std::string_view raw : SplitLines(text)) {
      const std::string_view line = Trim(raw);
      line.starts_with("//") ? ReadComment(Trim(line.substr(2))) : ReadCode(line);
    }
    if (header_.model_name.empty()) Throw(kValueError, "there is no 'Model name' comment");
    if (header_.entries.empty()) Throw(kValueError, "no entry function is declared");
    if (placeholders_.empty()) Throw(kValueError, "no placeholder is described");
    header_.placeholders = ReadTensors(placeholders_);
    header_.constants = ReadTensors(constants_);
    ReadMacros();
    return std::move(header_);
  }

 private:
  void ReadComment(std::string_view comment) {
    const std::string_view key = TakeUntil(comment, ":");
    if (key == "Model name") header_.model_name = Unquote(comment);
    if (key == "Placeholders" || key == "Constants" || key == "NOTE") {
      section_ = key == "NOTE" ? nullptr : key == "Constants" ? &constants_ : &placeholders_;
    } else if (section_ != nullptr && key == "Name") {
      section_->push_back({Unquote(comment), {}});
    } else if (section_ != nullptr && !section_->empty() && !comment.ends_with("(elements)")) {
      section_->back().fields[key] = TakeUntil(comment, "(");
    }
  }

  void ReadCode(std::string_view line) {
    std::string_view word = TakeUntil(line, " \t");
    if (word == "#define") {
      const std::string_view name = TakeUntil(line, " \t");
      macros_[name] = TakeUntil(line, " \t/");
      return;
    }
    if (word == "extern") word = TakeUntil(line, " \t");
    if ((word != "int" && word != "void") || line.find('(') == std::string_view::npos) return;
    const std::string_view name = TakeUntil(line, "(");
    if (line.empty() || line.starts_with("uint8_t") || line.starts_with("const"))
      header_.entries.push_back({std::string(name), word == "int"});
  }

  static std::vector<GlowHeader::Tensor> ReadTensors(const std::vector<Record>& records) {
    std::vector<GlowHeader::Tensor> tensors;
    tensors.reserve(records.size());
    for (const Record& record : records) {
      tensors.push_back(
          InContext([&] { return ReadTensor(record); }, [&] { return Quote(record.name); }));
    }
    std::stable_sort(tensors.begin(), tensors.end(),
                     [](const auto& a, const auto& b) { return a.offset < b.offset; });
    return tensors;
  }

  void ReadMacros() {
    std::string prefix = header_.model_name + "_";
    for (char& c : prefix) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    const auto macro = [&](std::string_view suffix) -> std::optional<uint64_t> {
      const auto found = macros_.find(StrCat(prefix, suffix));
      return found != macros_.end() ? std::optional(Number<uint64_t>(found->second)) : std::nullopt;
    };
    const auto required = [&](std::string_view suffix) {
      if (const auto value = macro(suffix)) return *value;
      Throw(kValueError, prefix, suffix, " is not defined");
    };
    if (!macro("MUTABLE_MEM_SIZE")) return;
    header_.layout = {{required("CONSTANT_MEM_SIZE"), required("MUTABLE_MEM_SIZE"),
                       required("ACTIVATIONS_MEM_SIZE")},
                      required("MEM_ALIGN")};
    for (const GlowHeader::Tensor& tensor : header_.placeholders) {
      if (macro(tensor.name).value_or(tensor.offset) != tensor.offset) {
        Throw(kValueError, "the macro and the comment for ", Quote(tensor.name),
              " give different offsets");
      }
    }
  }

  GlowHeader header_;
  std::vector<Record> placeholders_;
  std::vector<Record> constants_;
  std::vector<Record>* section_ = nullptr;
  std::map<std::string_view, std::string_view> macros_;
};

}  // namespace

bool GlowHeader::Recognize(std::string_view text) {
  return text.find("Model name:") != std::string_view::npos;
}

GlowHeader GlowHeader::Parse(std::string_view text) {
  return InContext([&] { return Parser().Parse(text); }, [] { return "in the Glow header"; });
}

}  // namespace ferrule
