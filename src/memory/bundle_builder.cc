// RuntimeBundle::FromSchedule.
#include <algorithm>
#include <bit>

#include "ferrule/memory/runtime_bundle.h"
#include "memory/packing.h"

namespace ferrule {
namespace {

using Id = Schedule::Id;
using Kind = Schedule::Kind;

ShortInput PolicyFor(Schedule::Use use) {
  if (use == Schedule::Use::kIndexed) return ShortInput::kPartial;
  return use == Schedule::Use::kOffsets ? ShortInput::kRepeatLast : ShortInput::kZero;
}

class Builder {
 public:
  Builder(const Schedule& schedule, const BundleOptions& options)
      : schedule_(schedule),
        options_(options),
        layout_{{}, options.alignment, options.contiguous},
        facts_(schedule.tensors.size()) {}

  RuntimeBundle Build() {
    if (!std::has_single_bit(options_.alignment) || options_.alignment > kMaxTensorBytes) {
      Throw(kValueError, "a bundle's alignment must be a power of two, not ", options_.alignment);
    }
    symbols_.reserve(facts_.size());
    for (Id id = 0; id < facts_.size(); ++id) {
      InContext([&] { Declare(id); },
                [&] { return "tensor " + Quote(schedule_.tensors[id].name); });
    }
    for (const Schedule::Function& function : schedule_.functions) Trace(function);

    PlaceInOrder(Region::kConstants, [](const Symbol&) { return true; });
    for (const auto& flags :
         {std::pair(true, false), {true, true}, {false, true}, {false, false}}) {
      PlaceInOrder(Region::kPlaceholders, [&](const Symbol& symbol) {
        return std::pair(symbol.input, symbol.output) == flags;
      });
    }
    if (schedule_.functions.empty()) {
      ResolveViews();
      std::erase_if(symbols_,
                    [](const Symbol& symbol) { return symbol.region() == Region::kActivations; });
    } else {
      PlaceActivations();
      ResolveViews();
    }
    return {std::move(symbols_), layout_};
  }

 private:
  // What is learnt about one tensor.
  struct Facts {
    Id root = 0;
    uint64_t offset_in_root = 0;
    const Schedule::Function* function = nullptr;  // The last one to touch it.
    // In steps, counted through all the functions, so that different ones never overlap.
    int64_t first_step = 0;
    int64_t end_step = 0;
  };

  void Declare(Id id) {
    const Schedule::Tensor& tensor = schedule_.tensors[id];
    Symbol& symbol = symbols_.emplace_back(
        Symbol{tensor.name, SymbolCategory::kActivation, tensor.dtype, tensor.shape});
    symbol.size = ByteSize(tensor.shape, tensor.dtype);
    symbol.data = tensor.data;
    facts_[id].root = id;
    if (tensor.kind == Kind::kPlaceholder) symbol.category = SymbolCategory::kPlaceholder;
    if (tensor.kind == Kind::kConstant) symbol.category = SymbolCategory::kConstant;
    if (tensor.kind != Kind::kView) return;

    if (tensor.view_of >= id) Throw(kValueError, "a view must come after its origin");
    const Symbol& origin = symbols_[tensor.view_of];
    if (symbol.size > origin.size || tensor.view_offset > origin.size - symbol.size) {
      Throw(kValueError, symbol.size, " bytes at offset ", tensor.view_offset, " do not fit in ",
            Quote(origin.name));
    }
    facts_[id] = {facts_[tensor.view_of].root,
                  facts_[tensor.view_of].offset_in_root + tensor.view_offset};
    symbol.root = symbols_[facts_[id].root].name;
    if (origin.region() == Region::kPlaceholders)
      symbol.category = SymbolCategory::kPlaceholderView;
    if (origin.region() == Region::kConstants) symbol.category = SymbolCategory::kConstantView;
  }

  void Trace(const Schedule::Function& function) {
    for (const Schedule::Step& step : function) {
      for (const Schedule::Read& read : step.reads) NoteRead(function, read);
      for (const Id id : step.writes) NoteWrite(function, id);
      ++step_;
    }
  }

  Id RootOf(Id id) const {
    if (id >= facts_.size()) Throw(kIndexError, "a step uses tensor ", id, " of ", facts_.size());
    return facts_[id].root;
  }

  // Returns whether this is the function's first use of `root`.
  bool Touch(const Schedule::Function& function, Id root) {
    Facts& facts = facts_[root];
    const Schedule::Function* previous = std::exchange(facts.function, &function);
    if (previous == nullptr) facts.first_step = step_;
    facts.end_step = step_ + 1;
    return previous != &function;
  }

  void NoteRead(const Schedule::Function& function, const Schedule::Read& read) {
    const Id root = RootOf(read.tensor);
    Symbol& symbol = symbols_[root];
    const bool first_use = Touch(function, root);
    if (first_use && symbol.category == SymbolCategory::kActivation) {
      Throw(kValueError, "the activation ", Quote(symbol.name), " is read before it is written");
    }
    if (symbol.category != SymbolCategory::kPlaceholder) return;
    symbol.input |= first_use;
    if (!schedule_.tensors[root].allow_short) return;
    // A policy holds only if it suits every use; zeros are the fallback.
    const bool agrees =
        symbol.short_input == ShortInput::kRefuse || symbol.short_input == PolicyFor(read.use);
    symbol.short_input = agrees ? PolicyFor(read.use) : ShortInput::kZero;
  }

  void NoteWrite(const Schedule::Function& function, Id id) {
    const Id root = RootOf(id);
    Symbol& symbol = symbols_[root];
    if (symbol.category == SymbolCategory::kConstant)
      Throw(kValueError, "the constant ", Quote(symbol.name), " is written");
    Touch(function, root);
    symbol.output = symbol.category == SymbolCategory::kPlaceholder;
  }

  uint64_t Rounded(uint64_t bytes) const {
    return AlignUp(static_cast<int64_t>(bytes), static_cast<int64_t>(options_.alignment));
  }

  template <typename Predicate>
  void PlaceInOrder(Region region, Predicate chosen) {
    uint64_t& size = layout_.sizes[static_cast<size_t>(region)];
    for (Id id = 0; id < symbols_.size(); ++id) {
      Symbol& symbol = symbols_[id];
      if (symbol.region() != region || !symbol.root.empty() || !chosen(symbol)) continue;
      if (schedule_.tensors[id].allow_short && symbol.short_input == ShortInput::kRefuse)
        symbol.short_input = ShortInput::kZero;
      symbol.offset = layout_.start(region) + size;
      // An empty symbol still gets an address of its own.
      size += Rounded(std::max<uint64_t>(symbol.size, 1));
      if (size > kMaxTensorBytes)
        Throw(kValueError, "a region is past the limit of ", kMaxTensorBytes, " bytes");
    }
  }

  void PlaceActivations() {
    if (!options_.reuse_activations)
      return PlaceInOrder(Region::kActivations, [](const Symbol&) { return true; });
    std::vector<Id> ids;
    std::vector<LiveBuffer> buffers;
    uint64_t height = 0;
    for (Id id = 0; id < symbols_.size(); ++id) {
      if (schedule_.tensors[id].kind != Kind::kActivation) continue;
      ids.push_back(id);
      buffers.push_back({facts_[id].first_step, facts_[id].end_step, symbols_[id].size,
                         options_.alignment, schedule_.tensors[id].storage_group});
      height = std::max(height, symbols_[id].size);  // One that no step uses must still fit.
    }
    const Plan plan = PlanMemory(buffers, options_.planning);
    if (plan.outcome != Plan::Outcome::kPlanned) {
      Throw(kMemoryError, "the activations do not fit the capacity: the best plan found needs ",
            plan.height, " bytes");
    }
    for (size_t i = 0; i < ids.size(); ++i)
      symbols_[ids[i]].offset = layout_.start(Region::kActivations) + plan.offsets[i];
    layout_.sizes[static_cast<size_t>(Region::kActivations)] =
        Rounded(std::max(height, plan.height));
  }

  void ResolveViews() {
    for (Id id = 0; id < symbols_.size(); ++id)
      symbols_[id].offset = symbols_[facts_[id].root].offset + facts_[id].offset_in_root;
  }

  const Schedule& schedule_;
  const BundleOptions& options_;
  BundleLayout layout_;
  std::vector<Facts> facts_;
  std::vector<Symbol> symbols_;
  int64_t step_ = 0;
};

}  // namespace

RuntimeBundle RuntimeBundle::FromSchedule(const Schedule& schedule, const BundleOptions& options) {
  return Builder(schedule, options).Build();
}

}  // namespace ferrule
