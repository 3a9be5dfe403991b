#include "ferrule/memory/runtime_bundle.h"

#include <random>

#include "ferrule/device/thread_pool.h"
#include "ferrule/module/binary_io.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

using ::testing::ElementsAre;
using Use = Schedule::Use;

constexpr DataType kByte = DataType::UInt(8);
constexpr BundleOptions kGlowAlignment = {.alignment = 64};

static_assert(!std::is_copy_constructible_v<RuntimeBundle> &&
              std::is_move_constructible_v<RuntimeBundle>);

// Placeholders of every kind in the wrong order, and a chain of three activations.
Schedule Network() {
  Schedule s;
  s.AddPlaceholder("unused", kByte, {0});
  const auto out = s.AddPlaceholder("out", kByte, {10});
  const auto state = s.AddPlaceholder("state", kByte, {65});
  const auto in = s.AddPlaceholder("in", kByte, {10});
  const auto w = s.AddConstant("w", kByte, {3}, Bytes("abc"));
  const auto v = s.AddConstant("v", kByte, {2}, Bytes("de"));
  const auto a = s.AddActivation("a", kByte, {128});
  const auto b = s.AddActivation("b", kByte, {64});
  const auto c = s.AddActivation("c", kByte, {128});
  const auto half = s.AddView("half", kByte, {5}, out, 4);
  const auto last = s.AddView("last", kByte, {1}, half, 2);
  s.AddView("v_tail", kByte, {1}, v, 1);
  const auto b_tail = s.AddView("b_tail", kByte, {32}, b, 32);
  s.functions = {{{{in, w}, {a}},
                  {{a, state}, {b, state}},
                  {{b_tail, v}, {c}},
                  {{c}, {last}},
                  {{out}, {out}}}};
  return s;
}

std::string Saved(const RuntimeBundle& bundle) {
  return WriteToString([&](dmlc::Stream* stream) { bundle.Save(stream); });
}

RuntimeBundle Loaded(std::string_view bytes) {
  return RuntimeBundle::Load(BinaryReader(Bytes(bytes)).stream());
}

TEST(RuntimeBundle, DerivesFlagsAndOrder) {
  const RuntimeBundle bundle = RuntimeBundle::FromSchedule(Network(), kGlowAlignment);
  const auto facts = [&](const char* name) {
    return std::tuple(bundle.At(name).offset, bundle.At(name).input, bundle.At(name).output);
  };
  EXPECT_EQ(facts("in"), std::tuple(0, true, false));
  EXPECT_EQ(facts("state"), std::tuple(64, true, true));
  EXPECT_EQ(facts("out"), std::tuple(192, false, true));
  EXPECT_EQ(facts("unused"), std::tuple(256, false, false));
  EXPECT_THAT(bundle.layout().sizes, ElementsAre(128, 320, 192));
  EXPECT_THAT(bundle.UnusedPlaceholders(), ElementsAre("unused"));
  EXPECT_ERROR(bundle.At("none"), "no symbol named 'none'");
}

TEST(RuntimeBundle, ViewsResolveToTheirRoot) {
  const RuntimeBundle bundle = RuntimeBundle::FromSchedule(Network(), kGlowAlignment);
  EXPECT_EQ(bundle.RootOf(bundle.At("last")).name, "out");
  EXPECT_EQ(bundle.At("last").offset, 192 + 6);
  EXPECT_EQ(bundle.At("last").category, SymbolCategory::kPlaceholderView);
  EXPECT_FALSE(bundle.At("last").output);
  EXPECT_EQ(bundle.At("v_tail").category, SymbolCategory::kConstantView);
  EXPECT_EQ(bundle.At("b_tail").region(), Region::kActivations);
  EXPECT_EQ(bundle.At("b_tail").offset, bundle.At("b").offset + 32);
}

TEST(RuntimeBundle, OneBlockCountsFromOneBase) {
  RuntimeBundle bundle =
      RuntimeBundle::FromSchedule(Network(), {.alignment = 256, .contiguous = true});
  EXPECT_EQ(bundle.At("in").offset, 512);
  EXPECT_GE(bundle.At("a").offset, 512 + 1024);
  EXPECT_ERROR(bundle.AllocateBlock(), "have not been collected");
  bundle.CollectConstants();
  const NDArray block = bundle.AllocateBlock();
  EXPECT_EQ(reinterpret_cast<uintptr_t>(block.data()) % 256, 0);
  EXPECT_EQ(block.byte_size(), 512 + 1024 + 512);
  EXPECT_EQ(block.data<char>()[bundle.At("v_tail").offset], 'e');
}

TEST(RuntimeBundle, FunctionsShareStorageAndOverlayActivations) {
  Schedule s = Network();
  const auto big = s.AddActivation("big", kByte, {256});
  s.functions.push_back({{{1}, {big}}});  // Reads "out", which the first function writes.
  const RuntimeBundle bundle = RuntimeBundle::FromSchedule(s, kGlowAlignment);
  EXPECT_TRUE(bundle.At("out").input && bundle.At("out").output);
  EXPECT_EQ(bundle.size(Region::kActivations), 256);
  EXPECT_EQ(RuntimeBundle::FromSchedule(s, {.alignment = 64, .reuse_activations = false})
                .size(Region::kActivations),
            576);

  s.functions.clear();
  const RuntimeBundle unscheduled = RuntimeBundle::FromSchedule(s);
  EXPECT_EQ(unscheduled.size(Region::kActivations), 0);
  EXPECT_EQ(unscheduled.Find("b_tail"), nullptr);
}

TEST(RuntimeBundle, ConstantsAreCollectedClonedOrAdopted) {
  const Schedule schedule = Network();
  RuntimeBundle bundle = RuntimeBundle::FromSchedule(schedule, kGlowAlignment);
  bundle.CollectConstants();
  EXPECT_TRUE(schedule.tensors[4].data.unique());
  EXPECT_STREQ(bundle.constants().data<char>() + 64, "de");
  const RuntimeBundle clone = bundle.Clone();
  EXPECT_NE(clone.constants().data(), bundle.constants().data());
  bundle.ReleaseConstants();
  EXPECT_FALSE(bundle.constants());
  EXPECT_ERROR(bundle.CollectConstants(), "'w' has no values");

  bundle.AdoptConstants(clone.constants());
  EXPECT_EQ(clone.constants().data(), bundle.constants().data());
  EXPECT_ERROR(bundle.AdoptConstants(Floats({1})), "need 128 bytes but there are 4");
  EXPECT_ERROR(bundle.AdoptConstants(MisalignedFloats(std::vector<float>(32))), "aligned to 64");
}

TEST(RuntimeBundle, ThreadsShareTheCopyOfLargeConstants) {
  Schedule schedule;
  Schedule::Step& step = schedule.functions.emplace_back().emplace_back();
  for (const int64_t size : {5, 30'000'001, 0, 1000, 34'000'003}) {
    const Bytes values(std::string(size, static_cast<char>('a' + step.reads.size())));
    step.reads.emplace_back(
        schedule.Add({StrCat("w", size), Schedule::Kind::kConstant, kByte, {size}, values}));
  }
  RuntimeBundle bundle = RuntimeBundle::FromSchedule(schedule);
  std::string expected(bundle.size(Region::kConstants), 0);
  for (const Symbol& symbol : bundle.symbols())
    if (symbol.size > 0) expected.replace(symbol.offset, symbol.size, symbol.data.view());
  SetNumThreads(4);
  bundle.CollectConstants();
  SetNumThreads(0);
  EXPECT_TRUE(std::string_view(bundle.constants().data<char>(), expected.size()) == expected);
}

// What a four-element input holds after being given `values`, if it held nines before.
std::vector<float> Padded(const std::vector<Use>& uses, const std::vector<float>& values,
                          bool allowed = true) {
  Schedule s;
  const auto x = s.AddPlaceholder("x", DataType::Float(32), {4}, allowed);
  s.functions.emplace_back();
  for (const Use use : uses) s.functions[0].push_back({{{x, use}}, {}});
  const NDArray memory = Floats(std::vector<float>(32, 9));
  RuntimeBundle::FromSchedule(s).WriteInput("x", std::as_bytes(std::span(values)), memory);
  return ValuesOf(memory.CreateView({4}, memory.dtype()));
}

TEST(RuntimeBundle, ShortInputsFollowAllTheirUses) {
  EXPECT_THAT(Padded({Use::kIndexed, Use::kIndexed}, {1, 2}), ElementsAre(1, 2, 9, 9));
  EXPECT_THAT(Padded({Use::kOffsets}, {1, 2}), ElementsAre(1, 2, 2, 2));
  EXPECT_THAT(Padded({Use::kWhole}, {1, 2}), ElementsAre(1, 2, 0, 0));
  EXPECT_THAT(Padded({Use::kIndexed, Use::kOffsets, Use::kIndexed}, {1, 2}),
              ElementsAre(1, 2, 0, 0));
  EXPECT_ERROR(Padded({Use::kOffsets}, {}), "needs at least one");
  EXPECT_ERROR(Padded({Use::kWhole}, {1, 2, 3, 4, 5}), "at most 16 bytes but got 20");
  EXPECT_ERROR(Padded({Use::kIndexed}, {1, 2}, false), "exactly 16 bytes but got 8");
}

TEST(RuntimeBundle, BadSchedulesAreRefused) {
  const auto build = [](auto change) {
    Schedule s = Network();
    change(s);
    return RuntimeBundle::FromSchedule(s);
  };
  EXPECT_ERROR(build([](Schedule& s) { s.AddActivation("a", kByte, {1}); }), "used twice");
  EXPECT_ERROR(build([](Schedule& s) { s.AddView("x", kByte, {2}, 1, 9); }), "do not fit in 'out'");
  EXPECT_ERROR(build([](Schedule& s) { s.AddView("x", kByte, {2}, 99); }), "after its origin");
  EXPECT_ERROR(build([](Schedule& s) { s.AddConstant("x", kByte, {2}, Bytes("abc")); }),
               "3 bytes of data");
  EXPECT_ERROR(build([](Schedule& s) { s.functions.push_back({{{6}, {}}}); }),
               "'a' is read before it is written");
  EXPECT_ERROR(build([](Schedule& s) { s.functions.push_back({{{}, {4}}}); }),
               "the constant 'w' is written");
  EXPECT_ERROR(build([](Schedule& s) { s.functions.push_back({{{99}, {}}}); }), "uses tensor 99");
  EXPECT_ERROR(RuntimeBundle::FromSchedule(Network(), {.planning = {.capacity = 100}}),
               "do not fit the capacity");
}

TEST(RuntimeBundle, TheBinaryFormRoundTripsAndSurvivesDamage) {
  RuntimeBundle bundle = RuntimeBundle::FromSchedule(Network());
  RuntimeBundle uncollected = Loaded(Saved(bundle));
  uncollected.CollectConstants();
  bundle.CollectConstants();
  const std::string bytes = Saved(bundle);
  EXPECT_EQ(Saved(uncollected), bytes);
  EXPECT_EQ(Saved(Loaded(bytes)), bytes);

  for (size_t size = 0; size < bytes.size(); size += 3)
    EXPECT_ERROR(Loaded(bytes.substr(0, size)), "truncated");
  std::mt19937 random(9);
  for (int round = 0; round < 1000; ++round) {
    std::string damaged = bytes;
    damaged[random() % bytes.size()] = static_cast<char>(random());
    ErrorOf([&] {
      const RuntimeBundle loaded = Loaded(damaged);
      for (const Symbol& symbol : loaded.symbols()) {
        EXPECT_LE(symbol.offset + symbol.size,
                  loaded.start(symbol.region()) + loaded.size(symbol.region()));
      }
    });
  }
}

// What users have stored has to open in every later release.
TEST(RuntimeBundle, ReadsVersion1) {
  const auto number = [](uint64_t value, size_t width = 8) {
    return std::string(reinterpret_cast<char*>(&value), width);
  };
  const std::string stored = StrCat(
      "FRLBNDLE", number(1, 4), number(2), number(0), number(0), number(64),
      number(0, 1),  // Layout.
      number(1), number(1), "w", number(2, 1), number(0x010801, 4), number(1), number(2),  // Type.
      number(0), number(2), number(0, 3), number(0), number(0, 1),  // Place and flags.
      number(1, 1), number(2), "hi");
  const RuntimeBundle bundle = Loaded(stored);
  EXPECT_EQ(DescribeTensor(bundle.At("w").dtype, bundle.At("w").shape), "uint8[2]");
  EXPECT_EQ(bundle.At("w").category, SymbolCategory::kConstant);
  EXPECT_THAT(ValuesOf<char>(bundle.constants()), ElementsAre('h', 'i'));
}

}  // namespace
}  // namespace ferrule::testing
