#include "ferrule/memory/runtime_bundle.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "memory/constant_block.h"

namespace ferrule {
namespace {

constexpr uint64_t kMaxAlignment = 4096;

void CheckLayout(const BundleLayout& layout) {
  if (!std::has_single_bit(layout.alignment) || layout.alignment > kMaxAlignment) {
    Throw(kValueError, "a bundle's alignment must be a power of two up to ", kMaxAlignment,
          ", not ", layout.alignment);
  }
  for (const uint64_t size : layout.sizes) {
    if (size > kMaxTensorBytes / 4)
      Throw(kValueError, "a region of ", size, " bytes is past the limit of ", kMaxTensorBytes / 4);
    if (layout.contiguous && size % layout.alignment != 0) {
      Throw(kValueError, "in one block, a region of ", size, " bytes would misalign the next");
    }
  }
}

bool IsWithin(uint64_t offset, uint64_t size, uint64_t outer_offset, uint64_t outer_size) {
  return offset >= outer_offset && size <= outer_size && offset - outer_offset <= outer_size - size;
}

}  // namespace

Region Symbol::region() const {
  if (category == SymbolCategory::kActivation) return Region::kActivations;
  const bool constant =
      category == SymbolCategory::kConstant || category == SymbolCategory::kConstantView;
  return constant ? Region::kConstants : Region::kPlaceholders;
}

RuntimeBundle::RuntimeBundle(std::vector<Symbol> symbols, const BundleLayout& layout)
    : layout_(layout), symbols_(std::move(symbols)), by_name_(symbols_.size()) {
  CheckLayout(layout);
  std::iota(by_name_.begin(), by_name_.end(), 0);
  std::sort(by_name_.begin(), by_name_.end(),
            [&](size_t a, size_t b) { return symbols_[a].name < symbols_[b].name; });
  for (const Symbol& symbol : symbols_) {
    InContext([&] { CheckSymbol(symbol); }, [&] { return "symbol " + Quote(symbol.name); });
  }
}

void RuntimeBundle::CheckSymbol(const Symbol& symbol) const {
  if (symbol.name.empty() || Find(symbol.name) != &symbol)
    Throw(kValueError, "its name is empty or used twice");
  if (symbol.category > SymbolCategory::kConstantView || symbol.short_input > ShortInput::kZero) {
    Throw(kValueError, "its category or short-input policy is unknown");
  }
  if (symbol.size < ByteSize(symbol.shape, symbol.dtype) ||
      symbol.size % symbol.dtype.bytes() != 0) {
    Throw(kValueError, symbol.size, " bytes do not hold ",
          DescribeTensor(symbol.dtype, symbol.shape));
  }
  if (!IsWithin(symbol.offset, symbol.size, start(symbol.region()), size(symbol.region()))) {
    Throw(kValueError, symbol.size, " bytes at offset ", symbol.offset,
          " do not fit its region of ", size(symbol.region()), " bytes");
  }
  if (symbol.data &&
      (symbol.category != SymbolCategory::kConstant || symbol.data.size() != symbol.size)) {
    Throw(kValueError, "it has ", symbol.data.size(),
          " bytes of data but is not a constant of that size");
  }
  const bool is_view = symbol.category >= SymbolCategory::kPlaceholderView;
  if (symbol.category != SymbolCategory::kActivation && is_view == symbol.root.empty()) {
    Throw(kValueError, "views, and only views, must have a root");
  }
  if (symbol.root.empty()) return;
  const Symbol& root = RootOf(symbol);
  if (!root.root.empty() || root.region() != symbol.region() ||
      !IsWithin(symbol.offset, symbol.size, root.offset, root.size)) {
    Throw(kValueError, "it does not lie within its root, ", Quote(root.name));
  }
}

RuntimeBundle RuntimeBundle::Clone() const {
  RuntimeBundle copy(symbols_, layout_);
  if (constants_) {
    copy.constants_ = Allocate(Region::kConstants);
    copy.constants_.CopyFrom(constants_);
  }
  return copy;
}

const Symbol* RuntimeBundle::Find(std::string_view name) const {
  const auto found = std::partition_point(by_name_.begin(), by_name_.end(),
                                          [&](size_t i) { return symbols_[i].name < name; });
  return found != by_name_.end() && symbols_[*found].name == name ? &symbols_[*found] : nullptr;
}

const Symbol& RuntimeBundle::At(std::string_view name) const {
  if (const Symbol* symbol = Find(name)) return *symbol;
  Throw(kKeyError, "the bundle has no symbol named ", Quote(name));
}

std::vector<std::string> RuntimeBundle::UnusedPlaceholders() const {
  std::vector<std::string> names;
  for (const Symbol& symbol : symbols_) {
    if (symbol.category == SymbolCategory::kPlaceholder && !symbol.input && !symbol.output)
      names.push_back(symbol.name);
  }
  return names;
}

NDArray RuntimeBundle::AllocateBytes(uint64_t bytes) const {
  const uint64_t spare = layout_.alignment > kAlignment ? layout_.alignment : 0;
  NDArray memory = NDArray::Empty({static_cast<int64_t>(bytes + spare)}, DataType::UInt(8));
  if (spare == 0) return memory;
  return memory.CreateView({static_cast<int64_t>(bytes)}, memory.dtype(),
                           -reinterpret_cast<uintptr_t>(memory.data()) % spare);
}

void RuntimeBundle::CollectConstants(const Bytes& home) {
  if (constants_ || size(Region::kConstants) == 0) return;
  std::vector<Symbol*> constants;
  for (Symbol& symbol : symbols_) {
    if (symbol.category != SymbolCategory::kConstant) continue;
    if (!symbol.data && symbol.size > 0)
      Throw(kValueError, "the constant ", Quote(symbol.name), " has no values to collect");
    constants.push_back(&symbol);
  }
  const auto is_at_home = [&](const Symbol* symbol) {
    return symbol->size == 0 || symbol->data.data() == home.data() + symbol->offset;
  };
  if (home.size() == size(Region::kConstants) &&
      reinterpret_cast<uintptr_t>(home.data()) % layout_.alignment == 0 &&
      std::ranges::all_of(constants, is_at_home)) {
    return AdoptConstants(NDArray::FromExternal(
        CompactTensor(home.data(), {std::ssize(home)}, DataType::UInt(8)), home));
  }
  std::sort(constants.begin(), constants.end(),
            [](const Symbol* a, const Symbol* b) { return a->offset < b->offset; });
  constants_ = Allocate(Region::kConstants);
  FillConstantBlock(constants, {constants_.data<char>(), size(Region::kConstants)});
  for (Symbol* symbol : constants) symbol->data = nullptr;
}

void RuntimeBundle::AdoptConstants(const NDArray& block) {
  if (block.byte_size() != size(Region::kConstants)) {
    Throw(kValueError, "the constants need ", size(Region::kConstants), " bytes but there are ",
          block.byte_size());
  }
  if (!IsCompactOnCpu(block) ||
      reinterpret_cast<uintptr_t>(block.data()) % layout_.alignment != 0) {
    Throw(kValueError, "the constants must be compact CPU memory, aligned to ", layout_.alignment,
          " bytes");
  }
  constants_ = block.CreateView({static_cast<int64_t>(block.byte_size())}, DataType::UInt(8));
  for (Symbol& symbol : symbols_) symbol.data = nullptr;
}

NDArray RuntimeBundle::AllocateBlock() const {
  if (!layout_.contiguous)
    Throw(kValueError, "the bundle has three separate regions, not one block");
  if (!constants_ && size(Region::kConstants) > 0)
    Throw(kValueError, "the constants have not been collected or adopted");
  NDArray block = AllocateBytes(start(Region::kActivations) + size(Region::kActivations));
  if (constants_) constants_.CopyToBytes(block.data(), size(Region::kConstants));
  return block;
}

void RuntimeBundle::WriteInput(std::string_view name, std::span<const std::byte> value,
                               const NDArray& memory) const {
  const Symbol& symbol = At(name);
  if (symbol.region() != Region::kPlaceholders)
    Throw(kValueError, Quote(name), " is not a placeholder");
  if (value.size() > symbol.size ||
      (value.size() < symbol.size && symbol.short_input == ShortInput::kRefuse)) {
    Throw(kValueError, Quote(name), " takes ",
          symbol.short_input == ShortInput::kRefuse ? "exactly " : "at most ", symbol.size,
          " bytes but got ", value.size());
  }
  const size_t element = symbol.dtype.bytes();
  if (value.size() % element != 0)
    Throw(kValueError, value.size(), " bytes are not whole elements of ", Quote(name),
          ", which is ", symbol.dtype.name());
  if (value.empty() && symbol.size > 0 && symbol.short_input == ShortInput::kRepeatLast) {
    Throw(kValueError, Quote(name), " is padded with its last element, so it needs at least one");
  }
  const uint64_t needed = start(Region::kPlaceholders) + size(Region::kPlaceholders);
  if (!IsCompactOnCpu(memory) || memory.byte_size() < needed) {
    Throw(kValueError, "the placeholders need ", needed, " bytes of compact CPU memory");
  }

  std::byte* const destination = memory.data<std::byte>() + symbol.offset;
  if (!value.empty()) std::memmove(destination, value.data(), value.size());
  if (symbol.short_input == ShortInput::kZero)
    std::memset(destination + value.size(), 0, symbol.size - value.size());
  if (symbol.short_input != ShortInput::kRepeatLast) return;
  for (uint64_t at = value.size(); at < symbol.size; at += element) {
    std::memcpy(destination + at, destination + at - element, element);
  }
}

}  // namespace ferrule
