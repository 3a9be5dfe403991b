#include <algorithm>

#include "core/strings.h"
#include "ferrule/tooling/values.h"
#include "tooling/single_value.h"

namespace ferrule {
namespace {

// One value on its way to a slot: an array from a file, or text that awaits the slot's type.
struct Pending {
  size_t position;  // Of the string that gave it.
  std::optional<size_t> slot;
  NDArray array;
  std::string_view text;
};

class ListParser {
 public:
  ListParser(std::span<const std::string> texts, const Slots& slots, const ParseOptions& options)
      : texts_(texts), slots_(slots), options_(options) {}

  std::vector<ParsedValue> Parse() {
    for (size_t position = 0; position < texts_.size(); ++position) {
      At(position, [&] { Collect(position); });
    }
    std::vector<ParsedValue> values(Place());
    for (const Pending& item : pending_) {
      const Slots::Slot slot =
          *item.slot < slots_.items.size() ? slots_.items[*item.slot] : Slots::Slot();
      const bool strict = !options_.allow_mismatch;
      At(item.position, [&] {
        values[*item.slot] = item.array ? ParsedValue{FitArray(item.array, slot, strict), true}
                                        : ParseSingleValue(item.text, slot, strict, files_);
      });
    }
    InContext([&] { files_.CheckLeftovers(); }, [&] { return options_.flag; });
    return values;
  }

 private:
  template <typename Work>
  void At(size_t position, Work work) const {
    InContext(work, [&] {
      constexpr size_t kLongestShown = 60;
      const std::string& text = texts_[position];
      const bool whole = text.size() <= kLongestShown || text.find('@') != std::string::npos;
      return StrCat(options_.flag, "[", position, "] ",
                    Quote(whole ? text : text.substr(0, kLongestShown) + "..."));
    });
  }

  void Collect(size_t position) {
    std::string_view text = Unquote(texts_[position]);
    std::optional<size_t> slot;
    std::string_view name;
    if (const size_t equals = text.find('='); equals != std::string_view::npos) {
      name = Trim(text.substr(0, equals));
      slot = slots_.Find(name);
      if (slot) text = Unquote(text.substr(equals + 1));
    }
    if (!NamesArrayFile(text)) return pending_.push_back({position, slot, nullptr, text});

    const bool takes_all = text[0] == '@' && texts_.size() == 1 && !slot;
    std::vector<NamedArray> arrays =
        files_.ReadArrays(takes_all ? '*' : text[0], std::string(text.substr(1)));
    if (slot && arrays.size() > 1) {
      std::erase_if(arrays,
                    [&](const NamedArray& array) { return slots_.Find(array.name) != slot; });
    }
    if (slot && arrays.size() != 1)
      Throw(kValueError, "the file does not hold exactly one array for ", Quote(name));
    if (takes_all && (slots_.known ? arrays.size() != slots_.items.size() && !IsArchive(arrays) &&
                                         !options_.allow_mismatch && !options_.allow_missing
                                   : arrays.empty())) {
      Throw(kValueError, "the file holds ", CountOf(arrays.size(), "array"),
            slots_.known ? ", but there must be " + slots_.Describe() : "");
    }
    for (const NamedArray& array : arrays) {
      pending_.push_back(
          {position, slot ? slot : SlotOfMember(array.name, arrays.size()), array.array, {}});
    }
  }

  static bool IsArchive(const std::vector<NamedArray>& arrays) {
    return !arrays.empty() && !arrays.front().name.empty();
  }

  // Members go by name. NumPy's default names, and a lone member, go by position.
  std::optional<size_t> SlotOfMember(const std::string& name, size_t members) const {
    if (name.empty() || !slots_.find) return std::nullopt;
    const std::optional<size_t> slot = slots_.Find(name);
    if (slot || name.starts_with("arr_") || members == 1) return slot;
    Throw(kKeyError, "the archive has a member ", Quote(name), ", but there are ",
          slots_.Describe());
  }

  // Gives every value a slot: the named ones theirs, and the others the free ones in order.
  // Returns the length of the list.
  size_t Place() {
    std::vector<bool> taken(std::max(slots_.items.size(), pending_.size()));
    bool any_named = false;
    for (const Pending& item : pending_) {
      if (!item.slot) continue;
      if (taken[*item.slot]) {
        At(item.position, [&] {
          Throw(kValueError, Quote(slots_.items[*item.slot].tensor->name()), " is given twice");
        });
      }
      taken[*item.slot] = any_named = true;
    }
    size_t next = 0;
    for (Pending& item : pending_) {
      if (item.slot) continue;
      while (taken[next]) ++next;
      taken[next] = true;
      item.slot = next;
    }
    if (options_.allow_mismatch) return any_named ? taken.size() : pending_.size();
    if (slots_.known) CheckCount(taken);
    return taken.size();
  }

  void CheckCount(const std::vector<bool>& taken) const {
    const size_t wanted = slots_.items.size();
    if (pending_.size() == wanted || (pending_.size() < wanted && options_.allow_missing)) return;
    std::string missing;
    if (pending_.size() < wanted) {
      const TensorInfo& first =
          slots_.items[std::find(taken.begin(), taken.end(), false) - taken.begin()].tensor;
      if (first) missing = StrCat("; ", Quote(first->name()), " is missing");
    }
    Throw(kValueError, options_.flag, " gives ", CountOf(pending_.size(), "value"),
          ", but there must be ", slots_.Describe(), missing);
  }

  std::span<const std::string> texts_;
  const Slots& slots_;
  const ParseOptions& options_;
  ValueFiles files_;
  std::vector<Pending> pending_;
};

}  // namespace

std::vector<ParsedValue> ParseValues(std::span<const std::string> texts, const Slots& slots,
                                     const ParseOptions& options) {
  return ListParser(texts, slots, options).Parse();
}

}  // namespace ferrule
