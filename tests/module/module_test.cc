#include "ferrule/module/module.h"

#include <dmlc/memory_io.h>

#include <random>

#include "ferrule/core/registry.h"
#include "ferrule/module/tensor_record.h"
#include "module/module_blob.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

class CounterNode : public ModuleNode {
 public:
  explicit CounterNode(int64_t total) : total_(total) {}
  const char* type_key() const override { return "counter"; }
  void SaveToBinary(dmlc::Stream* stream) override { BinaryWriter(stream).Write(total_); }

 protected:
  std::span<const ModuleFunction> functions() const override {
    static constexpr ModuleFunction kTable[] = {
        Method<&CounterNode::Add>("add"),
        Method<&CounterNode::Initialize>("__init_add"),
    };
    return kTable;
  }

 private:
  int64_t Add(int amount) { return total_ += amount; }
  void Initialize(const Array<NDArray>& constants) {
    total_ += static_cast<int64_t>(*constants[0].data<float>());
  }

  int64_t total_;
};

FERRULE_REGISTER_GLOBAL("runtime.module.loadbinary_counter").set_body([](void* stream) {
  return Module(
      make_object<CounterNode>(BinaryReader(static_cast<dmlc::Stream*>(stream)).Read<int64_t>()));
});

Module Counter(int64_t total = 0) { return make_object<CounterNode>(total); }

std::string Saved(const Module& module) {
  return WriteToString([&](dmlc::Stream* stream) { module->SaveToBinary(stream); });
}

// A blob with the given kinds, each followed by its body, and then the tree if there is one.
std::string Blob(const std::vector<std::pair<std::string, std::string>>& entries,
                 const std::vector<uint64_t>& rows = {},
                 const std::vector<uint64_t>& children = {}) {
  const std::string body = WriteToString([&](dmlc::Stream* stream) {
    BinaryWriter writer(stream);
    writer.Write<uint64_t>(entries.size() + (rows.empty() ? 0 : 1));
    for (const auto& [kind, bytes] : entries) {
      writer.WriteString(kind);
      writer.WriteBytes(bytes);
    }
    if (rows.empty()) return;
    writer.WriteString("_import_tree");
    writer.WriteVector(rows);
    writer.WriteVector(children);
  });
  return WriteToString([&](dmlc::Stream* stream) { BinaryWriter(stream).WriteString(body); });
}

std::string ConstLoaderBody() {
  const float seven = 7;
  const NamedTensors constants = {
      {"c"}, {{DataType::Float(32), {1}, Bytes({reinterpret_cast<const char*>(&seven), 4})}}};
  return WriteToString([&](dmlc::Stream* stream) {
    BinaryWriter writer(stream);
    constants.Write(writer);
    writer.WriteStrings(std::vector<std::string>{"add"});
    writer.Write<uint64_t>(1);
    writer.WriteStrings(constants.names);
  });
}

TEST(Module, FunctionsOutliveTheModule) {
  const PackedFunc add = Counter(1).GetFunction("add");
  EXPECT_EQ(add(2).As<int>(), 3);
  EXPECT_ERROR(add("2"), "add(int32) -> int64: argument 0");
  EXPECT_FALSE(Counter().GetFunction("ad"));
  EXPECT_ERROR(Counter().RequireFunction("ad"), "did you mean 'add'?");
}

TEST(Module, ImportsAreSharedButNeverCyclic) {
  std::vector<Module> chain = {Counter()};
  for (int i = 0; i < 100; ++i) {  // Doubled edges would make a careless search exponential.
    chain.push_back(Counter());
    chain.back().Import(chain[i]);
    chain.back().Import(chain[i]);
  }
  EXPECT_EQ(chain.back()->Walk().size(), 101);
  EXPECT_FALSE(chain.back().GetFunction("none", true));
  EXPECT_ERROR(chain[0].Import(chain.back()), "would make a cycle");
  EXPECT_ERROR(chain[0].Import(chain[0]), "would make a cycle");
}

TEST(Module, SavesAndLoadsThroughAnyDmlcStream) {
  std::string bytes = Saved(Counter(5));
  dmlc::MemoryStringStream stream(&bytes);
  EXPECT_EQ(Module::LoadFromBinary("counter", &stream).GetFunction("add")(1).As<int>(), 6);
  EXPECT_ERROR(Module::LoadFromBinary("counter", &stream), "kind 'counter': the data is truncated");

  std::string endless(8, '\x7f');
  dmlc::MemoryStringStream liar(&endless);
  EXPECT_ERROR(BinaryReader(&liar).ReadString(), "truncated");
}

TEST(ModuleBlob, BuildsTheTreeInBothForms) {
  const Module library = Counter();
  const Module root = ReadClassicBlob(
      Bytes(Blob({{"counter", Saved(Counter(9))}, {"_lib", ""}}, {0, 1, 1}, {1})), library);
  EXPECT_EQ(root.GetFunction("add")(0).As<int>(), 9);
  EXPECT_TRUE(root->imports()[0].same_as(library));

  EXPECT_TRUE(ReadClassicBlob(Bytes(Blob({{"metadata_module", ""}})), library).same_as(library));
  EXPECT_STREQ(library->imports()[0]->type_key(), "metadata_module");
}

TEST(ModuleBlob, RefusesUnknownKindsAndBadTrees) {
  const auto read = [](const std::string& blob) { return ReadClassicBlob(Bytes(blob), Counter()); };
  EXPECT_ERROR(read(Blob({{"vulkan", ""}})), "unknown module kind 'vulkan'");
  EXPECT_ERROR(read(Blob({{"_lib", ""}}, {0, 1}, {0})), "module 0 imports module 0");
  EXPECT_ERROR(read(Blob({{"_lib", ""}}, {0, 1}, {5})), "module 0 imports module 5");
  EXPECT_ERROR(read(Blob({{"_lib", ""}}, {0, 9}, {0})), "rows do not fit");
  EXPECT_ERROR(read(Blob({{"_lib", ""}, {"_lib", ""}})), "the library twice");
}

TEST(ModuleBlob, ConstantsReachTheirFunctionOnce) {
  const Module root = ReadClassicBlob(
      Bytes(Blob({{"const_loader", ConstLoaderBody()}, {"_lib", ""}}, {0, 1, 1}, {1})), Counter());
  root.GetFunction("add");
  EXPECT_EQ(root.GetFunction("add")(0).As<int>(), 7);
  EXPECT_EQ(Saved(root), ConstLoaderBody());
}

TEST(ModuleBlob, SurvivesEveryCutAndRandomDamage) {
  const std::string blob =
      Blob({{"const_loader", ConstLoaderBody()}, {"_lib", ""}}, {0, 1, 1}, {1});
  for (size_t size = 0; size < blob.size(); ++size) {
    EXPECT_ERROR(ReadClassicBlob(Bytes(blob.substr(0, size)), Counter()), "truncated");
  }
  std::mt19937 random(3);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string damaged = blob;
    damaged[random() % blob.size()] = static_cast<char>(random());
    refused += ErrorOf([&] { ReadClassicBlob(Bytes(damaged), Counter()); }) != "nothing was thrown"
                   ? 1
                   : 0;
  }
  EXPECT_GT(refused, 1500);
}

}  // namespace
}  // namespace ferrule::testing
