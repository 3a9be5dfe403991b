// One description of a model's memory: named symbols at offsets in three regions.
#ifndef FERRULE_MEMORY_RUNTIME_BUNDLE_H_
#define FERRULE_MEMORY_RUNTIME_BUNDLE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ferrule/device/ndarray.h"
#include "ferrule/memory/planner.h"
#include "ferrule/memory/schedule.h"

namespace dmlc {
class Stream;
}

namespace ferrule {

// The numbers of these three enumerations are part of the binary form.
enum class Region : uint8_t {
  kConstants,     // Read-only, and shared by all who run the model.
  kPlaceholders,  // Inputs, outputs and state.
  kActivations,   // Scratch for one run.
};

// A view of an activation is an activation with a root other than itself.
enum class SymbolCategory : uint8_t {
  kActivation,
  kPlaceholder,
  kConstant,
  kPlaceholderView,
  kConstantView
};

// What becomes of the tail when an input has fewer bytes than its symbol.
enum class ShortInput : uint8_t {
  kRefuse,
  kPartial,     // It is left as it is, and never read.
  kRepeatLast,  // It repeats the last element given.
  kZero,
};

struct FERRULE_API Symbol {
  std::string name;
  SymbolCategory category = SymbolCategory::kActivation;
  DataType dtype;
  std::vector<int64_t> shape;
  uint64_t offset = 0;
  uint64_t size = 0;  // In bytes.
  bool input = false;
  bool output = false;
  ShortInput short_input = ShortInput::kRefuse;
  std::string root;      // For a view, the symbol that owns its bytes; otherwise empty.
  Bytes data = nullptr;  // A constant's values, until they are collected.

  Region region() const;
};

struct BundleLayout {
  std::array<uint64_t, 3> sizes{};  // By Region.
  uint64_t alignment = kAlignment;  // Of every region: a power of two up to 4096.
  // One block of constants, placeholders and activations, with every offset from its start.
  // Otherwise each offset counts from the start of its own region.
  bool contiguous = false;

  // Where the region begins, as offsets count.
  uint64_t start(Region region) const {
    if (!contiguous || region == Region::kConstants) return 0;
    return sizes[0] + (region == Region::kActivations ? sizes[1] : 0);
  }
};

struct BundleOptions {
  uint64_t alignment = kAlignment;  // Of every symbol but the views.
  bool contiguous = false;
  bool reuse_activations = true;  // Off, every activation has bytes of its own.
  PlanOptions planning;
};

class FERRULE_API RuntimeBundle {
 public:
  // Derives the flags, the lifetimes and the policies, and plans the offsets. Placeholders are
  // laid out as inputs, those that are both, outputs, and those that are neither.
  static RuntimeBundle FromSchedule(const Schedule& schedule, const BundleOptions& options = {});

  RuntimeBundle() = default;
  // From a layout that was made elsewhere; checks that everything fits.
  RuntimeBundle(std::vector<Symbol> symbols, const BundleLayout& layout);

  RuntimeBundle(RuntimeBundle&&) = default;
  RuntimeBundle& operator=(RuntimeBundle&&) = default;
  // With a block of constants of its own.
  RuntimeBundle Clone() const;

  // The binary form holds the constants too, collected or not.
  void Save(dmlc::Stream* stream) const;
  static RuntimeBundle Load(dmlc::Stream* stream);

  const BundleLayout& layout() const { return layout_; }
  uint64_t size(Region region) const { return layout_.sizes[static_cast<size_t>(region)]; }
  uint64_t start(Region region) const { return layout_.start(region); }

  // In the order given. A schedule with no functions gives none for its activations.
  const std::vector<Symbol>& symbols() const { return symbols_; }
  const Symbol* Find(std::string_view name) const;
  const Symbol& At(std::string_view name) const;
  // The symbol that owns `symbol`'s bytes: itself, unless it is a view.
  const Symbol& RootOf(const Symbol& symbol) const {
    return At(symbol.root.empty() ? symbol.name : symbol.root);
  }
  // The placeholders that are neither input nor output.
  std::vector<std::string> UnusedPlaceholders() const;

  // Copies every constant's values into one aligned block, and lets go of the originals. If they
  // already lie at their offsets in an aligned `home`, as in a package, that becomes the block.
  void CollectConstants(const Bytes& home = nullptr);
  // Uses the caller's block as it is, without a copy. It must be aligned and of the right size.
  void AdoptConstants(const NDArray& block);
  void ReleaseConstants() { constants_ = nullptr; }
  // Null if there is no block.
  const NDArray& constants() const { return constants_; }

  // Aligned, uninitialised memory for one region.
  NDArray Allocate(Region region) const { return AllocateBytes(size(region)); }
  // For a contiguous layout: the whole block, with the constants copied in.
  NDArray AllocateBlock() const;

  // Writes a placeholder's value, padding a short one by its policy. `memory` is what the offsets
  // count from: the placeholders' region, or the whole block.
  void WriteInput(std::string_view name, std::span<const std::byte> value,
                  const NDArray& memory) const;

 private:
  NDArray AllocateBytes(uint64_t bytes) const;
  void CheckSymbol(const Symbol& symbol) const;

  BundleLayout layout_;
  std::vector<Symbol> symbols_;
  std::vector<size_t> by_name_;  // Indices, sorted.
  NDArray constants_;
};

}  // namespace ferrule

#endif  // FERRULE_MEMORY_RUNTIME_BUNDLE_H_
