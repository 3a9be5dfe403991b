#include "ferrule/tooling/tensor_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "core/parse_number.h"
#include "core/strings.h"
#include "tooling/element.h"

namespace ferrule {
namespace {

constexpr auto kIsSeparator = [] {
  std::array<bool, 256> table{};
  for (const unsigned char c : kWhitespace) table[c] = true;
  table[','] = table['['] = table[']'] = true;
  return table;
}();

// The tokens between separators. Brackets only separate, but they have to balance.
class Items {
 public:
  explicit Items(std::string_view text) : text_(text) {}

  // Reads plain floats for as long as there are any, in one pass over their characters.
  template <typename Float>
  size_t ReadFloats(Float* values, size_t most) {
    size_t count = 0;
    for (const char* end = text_.data() + text_.size(); count < most; ++count) {
      SkipSeparators();
      const auto result = std::from_chars(text_.data() + at_, end, values[count]);
      if (result.ec != std::errc() || (result.ptr != end && !IsSeparator(*result.ptr))) break;
      at_ = result.ptr - text_.data();
    }
    return count;
  }

  // Empty at the end.
  std::string_view Next() {
    SkipSeparators();
    const size_t first = at_;
    while (at_ < text_.size() && !IsSeparator(text_[at_])) ++at_;
    if (at_ == first && depth_ > 0) Throw(kValueError, "a '[' is never closed");
    return text_.substr(first, at_ - first);
  }

 private:
  static bool IsSeparator(char c) { return kIsSeparator[static_cast<unsigned char>(c)]; }

  void SkipSeparators() {
    for (; at_ < text_.size() && IsSeparator(text_[at_]); ++at_) {
      if (text_[at_] == '[') ++depth_;
      if (text_[at_] == ']' && --depth_ < 0)
        Throw(kValueError, "the ']' at character ", at_, " of the items closes nothing");
    }
  }

  std::string_view text_;
  size_t at_ = 0;
  int64_t depth_ = 0;
};

void RepeatFirst(char* data, size_t element_bytes, size_t total_bytes) {
  for (size_t done = element_bytes; done < total_bytes; done *= 2) {
    std::memcpy(data + done, data, std::min(done, total_bytes - done));
  }
}

class Printer {
 public:
  Printer(const NDArray& tensor, size_t max_elements, std::string& out)
      : codec_(tensor.dtype()), next_(tensor.data<char>()), budget_(max_elements), out_(out) {}

  void Print(ShapeView shape) {
    if (shape.size() <= 1) return PrintRow(shape.empty() ? 1 : shape[0]);
    for (int64_t row = 0; row < shape[0]; ++row) {
      if (budget_ == 0 && --elided_rows_left_ < 0) {
        out_ += "...";
        break;
      }
      out_ += '[';
      Print(shape.subspan(1));
      out_ += ']';
      // Empty rows count too, or an empty tensor could print without end.
      if (shape[1] == 0 && budget_ > 0) --budget_;
    }
  }

 private:
  void PrintRow(size_t count) {
    constexpr size_t kBatch = 256;
    const size_t shown = std::min(count, budget_);
    budget_ -= shown;
    for (size_t done = 0; done < shown;) {
      const size_t batch = std::min(kBatch, shown - done);
      scratch_.resize(std::max(scratch_.size(), batch * (codec_.longest_text() + 1)));
      char* end = scratch_.data();
      for (const size_t last = done + batch; done < last; ++done, next_ += codec_.bytes()) {
        if (done > 0) *end++ = ' ';
        end = codec_.Format(next_, end);
      }
      out_.append(scratch_.data(), end - scratch_.data());
    }
    if (shown < count) out_ += "...";
  }

  ElementCodec codec_;
  const char* next_;
  size_t budget_;
  int elided_rows_left_ = 16;  // IREE prints "[...]" for every one, however many.
  std::string& out_;
  std::string scratch_;
};

}  // namespace

std::optional<TensorType> TensorType::Parse(std::string_view text) {
  TensorType type;
  const size_t type_at = text.find_last_of("xX") + 1;
  const std::optional<DataType> dtype = ParseElementType(text.substr(type_at), &type.signless);
  if (!dtype) return std::nullopt;
  type.dtype = *dtype;
  for (std::string_view rest = text.substr(0, type_at); !rest.empty();) {
    const std::string_view digits = rest.substr(0, rest.find_first_of("xX"));
    if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos)
      return std::nullopt;
    const auto extent = ParseNumber<int64_t>(digits);
    if (!extent)
      Throw(kValueError, "the dimension ", Quote(digits), " is past the limit of ",
            kMaxTensorBytes);
    if (type.shape.size() == kMaxRank)
      Throw(kValueError, "the rank is past the limit of ", kMaxRank);
    type.shape.push_back(*extent);
    rest.remove_prefix(digits.size() + 1);
  }
  ByteSize(type.shape, type.dtype);
  return type;
}

std::string FormatTensorType(DataType dtype, ShapeView shape) {
  std::string text;
  for (const int64_t extent : shape) text += extent >= 0 ? StrCat(extent, "x") : "?x";
  return text + FormatElementType(dtype);
}

std::string FormatTensorType(const TensorInfo& info) {
  return info->has_dtype() && info->has_rank() ? FormatTensorType(info->dtype(), info->shape())
                                               : "unknown";
}

NDArray ParseTensorItems(const TensorType& type, std::string_view items) {
  const ElementCodec codec(type.dtype, type.signless);
  const size_t bytes = ByteSize(type.shape, type.dtype);
  const size_t count = bytes / codec.bytes();
  const auto name = [&] { return FormatTensorType(type.dtype, type.shape); };
  // Wide elements count as several, which bounds the bytes too.
  if (std::max(count, bytes / 8) > kMaxTextElements) {
    Throw(kValueError, name(), " is past the limit of ", kMaxTextElements,
          " elements in text; use a file");
  }
  if (Trim(items).empty()) return NDArray::Zeros(type.shape, type.dtype);

  NDArray tensor = NDArray::Empty(type.shape, type.dtype);
  char* data = tensor.data<char>();
  std::string spare(codec.bytes(), '\0');  // Surplus items are still checked and counted.
  Items tokens(items);
  size_t found = 0;
  if (type.dtype == DataType::Float(32)) found = tokens.ReadFloats(tensor.data<float>(), count);
  if (type.dtype == DataType::Float(64)) found = tokens.ReadFloats(tensor.data<double>(), count);
  for (std::string_view token = tokens.Next(); !token.empty(); token = tokens.Next(), ++found) {
    if (const char* problem =
            codec.Parse(token, found < count ? data + found * codec.bytes() : spare.data())) {
      Throw(kValueError, "item ", found, ", ", Quote(token), ", ", problem, " (the type is ",
            FormatElementType(type.dtype), ")");
    }
  }
  if (found == 1) {
    RepeatFirst(data, codec.bytes(), bytes);
  } else if (found != count) {
    Throw(kValueError, name(), " needs ", CountOf(count, "item"),
          count == 1 ? "" : " (or one to repeat)", " but got ", found);
  }
  return tensor;
}

std::string FormatTensor(const NDArray& tensor, size_t max_elements) {
  const NDArray compact = IsCompactOnCpu(tensor) ? tensor : NDArray::CopyOf(tensor);
  std::string text = FormatTensorType(tensor.dtype(), tensor.shape()) + "=";
  Printer(compact, max_elements, text).Print(compact.shape());
  return text;
}

}  // namespace ferrule
