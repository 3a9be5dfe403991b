#include <gmock/gmock.h>

#include "ferrule/ferrule.h"
#include "support/expect.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

using ::testing::ElementsAre;

TEST(LinkedModels, ModelsWithTheSameSymbolsLiveInOneProgram) {
  const NDArray image = NDArray::Zeros({8, 8}, DataType::UInt(8));
  const auto expected = Model::Load(Fixture("digits")).CreateExecutor().Run({image});
  for (const char* prefix : {"first_", "digits_"}) {
    const auto outputs = Model::FromModule(Module::SystemLib(prefix)).CreateExecutor().Run({image});
    EXPECT_EQ(ValuesOf(outputs[1]), ValuesOf(expected[1]));
  }
  const auto outputs = Model::FromModule(Module::SystemLib("second_"))
                           .CreateExecutor()
                           .Run({Floats({1, 2, 3, 4}), Floats({1, 1, 1, 1})});
  EXPECT_THAT(ValuesOf(outputs[0]), ElementsAre(2, 3, 4, 5));
}

TEST(LinkedModels, SlotsAreFilled) {
  const NDArray x = Floats({1, 2});
  Module::SystemLib("slots_").RequireFunction("add_one")(x, x);
  EXPECT_THAT(ValuesOf(x), ElementsAre(2, 3));
}

TEST(LinkedModels, CannotBeSaved) {
  EXPECT_ERROR(SavePackageToMemory(Module::SystemLib("first_")),
               "cannot save a module of kind 'library': its code is linked into this program");
}

}  // namespace
}  // namespace ferrule::testing
