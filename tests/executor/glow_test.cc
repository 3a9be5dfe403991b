#include <algorithm>

#include "ferrule/ferrule.h"
#include "ferrule/module/tensor_record.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

using ::testing::ElementsAre;

constexpr std::string_view kStaticMacros = R"(
#define AFFINE_x 0
#define AFFINE_CONSTANT_MEM_SIZE     64
#define AFFINE_MUTABLE_MEM_SIZE      192
#define AFFINE_ACTIVATIONS_MEM_SIZE  64
#define AFFINE_MEM_ALIGN  64
)";

class Glow : public ::testing::Test {
 protected:
  Model Load(const ModelOptions& options = {.output_names = {"y"}}) const {
    folder_.Write("affine.h", header_);
    folder_.Write("affine.weights.bin",
                  {reinterpret_cast<const char*>(weights_.data()), 4 * weights_.size()});
    std::filesystem::remove(folder_.Path("libaffine.so"));
    return Model::Load(folder_.Write("libaffine.so", ContentOf(Fixture(library_))), options);
  }

  static std::vector<float> Run(const Model& model, int8_t bias = 1) {
    const NDArray x = Floats({1, 2, 3, 4, 5, 6}).CreateView({2, 3}, DataType::Float(32));
    return ValuesOf(
        model.CreateExecutor().Run({x, CompactTensor(&bias, {1}, DataType::Int(8))})[0]);
  }

  void Edit(std::string_view from, std::string_view to) {
    header_.replace(header_.find(from), from.size(), to);
  }

  TempFolder folder_;
  std::string library_ = "glow_dynamic";
  std::string header_ = ContentOf(FERRULE_FIXTURE_SOURCES "/glow_header.txt");
  std::vector<float> weights_ = std::vector<float>(16, 10);
};

TEST_F(Glow, RunsThroughTheDynamicApi) {
  const Model model = Load();
  EXPECT_THAT(Run(model), ElementsAre(11, 21, 31, 41, 51, 61));
  EXPECT_EQ(model.inputs()[1]->scale(), 0.5);
  EXPECT_EQ(model.inputs()[1]->zero_point(), -8);
  EXPECT_THAT(model.bundle().layout().sizes, ElementsAre(64, 192, 64));
  EXPECT_ERROR(Run(model, -128), "'affine' failed with status 5");
}

TEST_F(Glow, APackageKeepsTheChoiceOfOutputsAndEntry) {
  const Bytes package =
      SavePackageToMemory(Load({.output_names = {"y"}, .entry = "negate"}).module());
  EXPECT_THAT(Run(Model::LoadFromMemory(package)), ElementsAre(-1, -2, -3, -4, -5, -6));
  EXPECT_ERROR(Model::LoadFromMemory(package, {.entry = "affine"}), "chosen when it is packed");
}

TEST_F(Glow, LoadsFromMemory) {
  const std::map<std::string, Bytes> files = {{"a.h", Bytes(header_)},
                                              {"a.weights", BytesOf(Floats(weights_))},
                                              {"a.so", Bytes(ContentOf(Fixture(library_)))}};
  EXPECT_THAT(Run(Model::LoadFromMemory(files, {.output_names = {"y"}})),
              ElementsAre(11, 21, 31, 41, 51, 61));
}

TEST_F(Glow, RunsThroughTheStaticApi) {
  library_ = "glow_static";
  EXPECT_ERROR(Load(), "defines no memory sizes");
  header_ += kStaticMacros;
  EXPECT_THAT(Run(Load()), ElementsAre(11, 21, 31, 41, 51, 61));
}

TEST_F(Glow, ReadsOldHeaders) {
  Edit("Type: float<2 x 3>", "Type: float\r\n//   Shape: [2, 3]");
  Edit("int affine", "void affine");
  EXPECT_NO_THROW(Run(Load(), -128));
  EXPECT_THAT(Run(Load()), ElementsAre(11, 21, 31, 41, 51, 61));
}

TEST_F(Glow, TheCallerChoosesOutputsAndEntry) {
  EXPECT_ERROR(Load({}), "does not say which of its placeholders are outputs");
  EXPECT_ERROR(Load({.output_names = {"z"}}), "no placeholder named 'z'; it has 'x', 'bias', 'y'");
  EXPECT_ERROR(Load({.output_names = {"y"}, .entry = "none"}), "from 'affine', 'negate'");
  EXPECT_THAT(Run(Load({.output_names = {"y"}, .entry = "negate"})),
              ElementsAre(-1, -2, -3, -4, -5, -6));
}

TEST_F(Glow, MismatchedPartsAreRefused) {
  weights_.pop_back();
  EXPECT_ERROR(Load(), "needs 64 bytes of weights but there are 60");
  Edit("Offset: 64", "Offset: 68");
  EXPECT_ERROR(Load(), "they disagree about 'bias'");
  library_ = "glow_static";
  header_ += kStaticMacros;
  Edit("Offset: 128", "Offset: 180");
  EXPECT_ERROR(Load(), "symbol 'y': 32 bytes at offset 180 do not fit");
  Edit("Size: 32", "Size: 24");
  EXPECT_ERROR(Load(), "'y': its size is 24 bytes but its type takes 32");
}

int AddWeight(uint8_t* constants, uint8_t* mutables,
              uint8_t* /*activations*/) {  // NOLINT(readability-non-const-parameter)
  mutables[64] = mutables[0] + constants[0];
  return 0;
}

TEST(LinkedGlow, WithTwoPlaceholdersTheLowerIsTheInput) {
  const std::string header = R"(// Model name: "affine"
// Placeholders:
//   Name: "result"
//   Type: uindex8<1>
//   Size: 1 (bytes)
//   Offset: 64 (bytes)
//   Name: "operand"
//   Type: uindex8<1>
//   Size: 1 (bytes)
//   Offset: 0 (bytes)
int affine(uint8_t *constantWeight, uint8_t *mutableWeight, uint8_t *activations);
)" + std::string(kStaticMacros);
  const std::vector<uint8_t> weights(64, 40);
  const Model model = Model::FromGlow({header, &AddWeight, weights});
  const uint8_t operand = 2;
  EXPECT_EQ(model.outputs()[0]->name(), "result");
  EXPECT_EQ(*model.CreateExecutor()
                 .Run({{"operand", CompactTensor(&operand, {1}, DataType::UInt(8))}})[0]
                 .data<uint8_t>(),
            42);
}

}  // namespace
}  // namespace ferrule::testing
