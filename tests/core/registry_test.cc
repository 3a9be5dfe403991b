#include "ferrule/core/registry.h"

#include <memory>

#include "support/support.h"

namespace ferrule::testing {
namespace {

FERRULE_REGISTER_GLOBAL("test.add").set_body([](int a, int b) { return a + b; });

TEST(Registry, FindsWhatTheMacroRegistered) {
  EXPECT_EQ((*Registry::Get("test.add"))(1, 2).As<int>(), 3);
  EXPECT_ERROR(Registry::Require("test.add")(1), "test.add(int32, int32) -> int32");
  EXPECT_THAT(Registry::ListNames(), ::testing::Contains("test.add"));
}

TEST(Registry, AMissSuggestsNearNames) {
  EXPECT_EQ(Registry::Get("test.ad"), nullptr);
  EXPECT_ERROR(Registry::Require("test.ad"),
               "no global function is named 'test.ad'; did you mean 'test.add'");
  EXPECT_ERROR(Registry::Require("SystemLib"),
               "did you mean 'ffi.SystemLib', 'runtime.SystemLib'?");
  EXPECT_EQ(ErrorOf([] { Registry::Require("zzzzzz"); }),
            "KeyError: no global function is named 'zzzzzz'");
}

TEST(Registry, OverridingAndRemovingFreeTheOldFunction) {
  const auto token = std::make_shared<int>(1);
  Registry::Register("test.swap", [token] { return *token; });
  EXPECT_ERROR(Registry::Register("test.swap", [] {}), "already registered");
  PackedFunc old = Registry::Find("test.swap");
  Registry::Register("test.swap", [] { return 2; }, true);
  EXPECT_EQ(old().As<int>(), 1);
  old = nullptr;
  EXPECT_EQ(token.use_count(), 1);

  const PackedFunc* pointer = Registry::Get("test.swap");
  EXPECT_TRUE(Registry::Remove("test.swap"));
  EXPECT_FALSE(Registry::Remove("test.swap"));
  EXPECT_FALSE(Registry::Find("test.swap"));
  EXPECT_EQ((*pointer)().As<int>(), 2);
}

TEST(Registry, TwoFilesClaimingANameMakeItAnError) {
  detail::StaticRegistration("test.clash", "a.cc").set_body([] { return 1; });
  detail::StaticRegistration("test.clash", "a.cc").set_body([] { return 2; });
  EXPECT_EQ(Registry::Require("test.clash")().As<int>(), 2);
  detail::StaticRegistration("test.clash", "b.cc").set_body([] { return 3; });
  EXPECT_ERROR(Registry::Require("test.clash")(), "registered twice: by b.cc and by a.cc");
}

TEST(Registry, LookupsAllocateNothing) {
  EXPECT_EQ(CountAllocations([] {
              Registry::Get("runtime.module.loadbinary_metadata_module");
              Registry::Find("runtime.module.loadbinary_metadata_module");
              Registry::Find("a name that is long and is not registered");
            }),
            0);
}

TEST(Registry, LookupsRaceWithChanges) {
  Registry::Register("test.race", [] { return 0; }, true);
  RunOnThreads(4, [](int thread) {
    for (int i = 0; i < 3000; ++i) {
      const std::string name = StrCat("test.grow.", thread, ".", i);
      if (thread < 2) {
        Registry::Register("test.race", [i] { return i; }, true);
        Registry::Register(name, [i] { return i; });
        ASSERT_EQ(Registry::Require(name)().As<int>(), i);
        Registry::Remove(name);
      } else {
        const PackedFunc function =
            i % 50 == 0 ? *Registry::Get("test.race") : Registry::Find("test.race");
        ASSERT_LT(function().As<int>(), 3000);
      }
    }
  });
}

}  // namespace
}  // namespace ferrule::testing
