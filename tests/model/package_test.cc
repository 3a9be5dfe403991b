#include <gmock/gmock.h>

#include <random>

#include "ferrule/ferrule.h"
#include "ferrule/metadata/metadata_module.h"
#include "ferrule/model/inspect.h"
#include "ferrule/module/binary_io.h"
#include "ferrule/module/tensor_record.h"
#include "metadata/metadata_builder.h"
#include "support/corpus.h"
#include "support/expect.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

class NoteNode final : public ModuleNode {
 public:
  explicit NoteNode(Bytes content) : text(std::move(content)) {}
  const char* type_key() const override { return "test_note"; }
  int GetPropertyMask() const override { return text ? ModuleProperty::kBinarySerializable : 0; }
  void SaveToBinary(dmlc::Stream* stream) override { BinaryWriter(stream).WriteBlock(text); }

  const Bytes text;
};

Module ReadNote(void* stream) {
  return make_object<NoteNode>(BinaryReader(static_cast<dmlc::Stream*>(stream)).ReadBlock());
}

FERRULE_REGISTER_GLOBAL("runtime.module.loadbinary_test_note").set_body(ReadNote);

Module Note(std::string_view text) { return make_object<NoteNode>(Bytes(text)); }
const Bytes& TextOf(const Module& note) { return dynamic_cast<const NoteNode&>(*note.get()).text; }

// Each module's text and the positions of its imports.
std::string Outline(const Module& root) {
  const std::vector<Module> modules = root->Walk();
  return Join(modules, [&](const Module& module) {
    const auto position = [&](const Module& other) {
      return std::ranges::find(modules, other.get(), &Module::get) - modules.begin();
    };
    return StrCat(TextOf(module), "(", Join(module->imports(), position), ")");
  });
}

bool LiesIn(const void* data, const Bytes& whole) {
  return data >= whole.data() && data < whole.data() + whole.size();
}

TEST(Package, AnyTreeComesBackTheSameAndSavesTheSameAgain) {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    std::vector<Module> modules = {Note("root")};
    for (size_t i = 1, count = random() % 20; i <= count; ++i) {
      modules.push_back(Note(std::string(random() % 300, static_cast<char>('a' + i))));
      for (size_t edge = random() % 3; edge < 3; ++edge) modules[random() % i].Import(modules[i]);
    }
    const Bytes package = SavePackageToMemory(modules[0]);
    const Module loaded = LoadModuleFromMemory(package);
    EXPECT_EQ(Outline(loaded), Outline(modules[0]));
    EXPECT_EQ(SavePackageToMemory(loaded), package);
  }
}

TEST(Package, SharedBlocksAreStoredOnceAndUsedInPlace) {
  const Bytes weights(std::string(1 << 20, 'w'));
  const Module root = make_object<NoteNode>(weights);
  root.Import(make_object<NoteNode>(weights));
  const Bytes package = SavePackageToMemory(root);
  EXPECT_LT(package.size(), weights.size() + 5000);
  const Module loaded = LoadModuleFromMemory(package);
  EXPECT_TRUE(LiesIn(TextOf(loaded).data(), package));
  EXPECT_EQ(TextOf(loaded).data(), TextOf(loaded->imports()[0]).data());
}

TEST(Package, EveryFlippedBitAndEveryCutIsAnError) {
  const std::string whole(SavePackageToMemory(Note("some text")).view());
  const auto load = [](const std::string& content) {
    return ErrorOf([&] { Model::LoadFromMemory({{"m.frl", Bytes(content)}, {"other", Bytes()}}); });
  };
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 << at % 8));
    ASSERT_THAT(load(damaged), ::testing::HasSubstr("damaged")) << at;
    ASSERT_THAT(load(whole.substr(0, at)), ::testing::HasSubstr("truncated")) << at;
  }
}

TEST(Package, EveryChunkOfALargeOneIsChecked) {
  const Bytes package = SavePackageToMemory(Note(std::string(11 << 20, 'x')));
  EXPECT_EQ(TextOf(LoadModuleFromMemory(package)).size(), 11 << 20);
  for (size_t at = 1 << 20; at < package.size(); at += 2 << 20) {
    std::string damaged(package.view());
    damaged[at] = 'y';
    EXPECT_ERROR(LoadModuleFromMemory(Bytes(damaged)), "checksum");
  }
}

TEST(Package, AModuleThatCannotBeSavedIsNamedAndTheOldFileStays) {
  const TempFolder folder;
  const Module root = Note("root");
  root.Import(make_object<NoteNode>(nullptr));
  EXPECT_ERROR(SavePackage(root, folder.Write("m.frl", "old")), "module of kind 'test_note'");
  EXPECT_EQ(ContentOf(folder.Path("m.frl")), "old");
}

TEST(Package, OneWithAnUnknownKindIsListedButNotLoaded) {
  const TempFolder folder;
  const Module root = Note("root");
  root.Import(Module::LoadFromFile(Fixture("kernels")));
  SavePackage(root, folder.Path("m.frl"));
  EXPECT_EQ(Module::LoadFromFile(folder.Path("m.frl")).RequireFunction("version")().As<int>(), 1);

  Registry::Remove("runtime.module.loadbinary_test_note");
  EXPECT_ERROR(Module::LoadFromFile(folder.Path("m.frl")), "unknown module kind 'test_note'");
  const ModelDescription description = Inspect(folder.Path("m.frl"));
  Registry::Register("runtime.module.loadbinary_test_note", ReadNote);
  ASSERT_EQ(description.modules.size(), 2);
  EXPECT_EQ(description.modules[0].type_key, "test_note");
  EXPECT_THAT(description.modules[1].functions, ::testing::Contains("add_one"));
  EXPECT_THAT(description.obstacle, ::testing::HasSubstr("test_note"));
}

TEST(Package, GivenMetadataIsKept) {
  MetadataBuilder builder("demo");
  builder.AddTensor(MetadataBuilder::kInput,
                    {"x", DataType::Int(8), {-1, 3}, 0.5, 7, "NC", {"batch", ""}});
  const Module loaded =
      LoadModuleFromMemory(SavePackageToMemory(CreateMetadataModule(builder.Finish())));
  const TensorInfo x = loaded.GetFunction("get_metadata")().As<Metadata>()->inputs()[0];
  EXPECT_EQ(StrCat(x->name(), x->ShapeText(), x->layout(), x->zero_point()), "x[batch, 3]NC7");
}

TEST(Package, AnAotModelsConstantsAreUsedInPlaceAndStillListed) {
  const Model original = Model::Load(Fixture("digits"));
  const Bytes package = SavePackageToMemory(original.module());
  const Model model = Model::LoadFromMemory(package);
  EXPECT_TRUE(LiesIn(model.bundle().constants().data(), package));
  EXPECT_EQ(SavePackageToMemory(model.module()), package);
  for (size_t i = 0; i < original.metadata()->constant_pools().size(); ++i) {
    const Bytes values = original.metadata()->constant_pools()[i]->record().data;
    EXPECT_EQ(model.metadata()->constant_pools()[i]->record().data, values);
    if (values.size() > 100) {
      EXPECT_EQ(package.view().find(values), package.view().rfind(values));
    }
  }

  // One byte along, nothing can be used in place, and the answer is the same.
  const Model shifted = Model::LoadFromMemory(Bytes(StrCat(" ", package)).Slice(1, package.size()));
  const NDArray image = NDArray::Zeros({8, 8}, DataType::UInt(8));
  EXPECT_EQ(ValuesOf(shifted.CreateExecutor().Run({image})[1]),
            ValuesOf(original.CreateExecutor().Run({image})[1]));
}

TEST(FromMemory, TwoLibrariesInTurnAreEachThemselves) {
  const auto version = [](const Module& module) {
    return module.RequireFunction("version")().As<int>();
  };
  const Module first = LoadModuleFromMemory(Bytes(ContentOf(Fixture("kernels"))));
  const Module second = LoadModuleFromMemory(Bytes(ContentOf(Fixture("kernels_v2"))));
  EXPECT_EQ(version(first), 1);
  EXPECT_EQ(version(second), 2);
}

TEST(FromMemory, APipelinesFolderLoads) {
  const std::map<std::string, Bytes> files = {
      {"metadata/MANIFEST", Bytes(R"({"models": ["inner"]})")},
      {"inner/m.so", Bytes(ContentOf(Fixture("aot_model")))}};
  const NDArray x = Floats({1, 2, 3, 4});
  EXPECT_EQ(ValuesOf(Model::LoadFromMemory(files).CreateExecutor().Run({x, x})[0])[3], 8);
  EXPECT_ERROR(Model::LoadFromMemory({{"metadata/MANIFEST", Bytes(R"({"models": ["gone.so"]})")}}),
               "no file is given as");
}

TEST(FromMemory, EveryCorpusModelOfThisMachineRunsFromItsFilesAndFromItsPackage) {
  if (CorpusRoot().empty()) GTEST_SKIP() << "FERRULE_CORPUS is not set";
#if defined(__aarch64__)
  const std::string release = "tvm-0.19-aarch64";
#else
  const std::string release = "tvm-0.19";
#endif
  int runs = 0;
  for (const auto& folder :
       std::filesystem::directory_iterator(CorpusRoot() + "/models/" + release)) {
    const std::string name = folder.path().filename();
    if (!name.starts_with("aot_") && !name.starts_with("graph_")) continue;
    const CorpusModel recorded = {StrCat(release, "/", name)};
    std::map<std::string, Bytes> files;
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      if (file.is_regular_file()) files[file.path().filename()] = Bytes(ContentOf(file.path()));
    }
    const Model original = Model::LoadFromMemory(files);
    const Bytes package = SavePackageToMemory(original.module());
    const Model packed = Model::LoadFromMemory(package);
    const NDArray& constants = packed.bundle().constants();
    EXPECT_TRUE(!constants || LiesIn(constants.data(), package)) << name;
    const auto plan = [](const Model& m) {
      return WriteToString([&](dmlc::Stream* s) { m.bundle().Save(s); });
    };
    EXPECT_EQ(plan(packed), plan(original)) << name;

    std::vector<NDArray> inputs;
    while (inputs.size() < original.inputs().size())
      inputs.push_back(recorded.Read(StrCat("in", inputs.size())));
    for (const Model& model : {original, packed})
      recorded.Expect("out0", model.CreateExecutor().Run(inputs)[0]);
    ++runs;
  }
  EXPECT_GE(runs, 3);
}

}  // namespace
}  // namespace ferrule::testing
