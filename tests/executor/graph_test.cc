#include <random>

#include "executor/graph/graph_factory.h"
#include "ferrule/ferrule.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

using ::testing::ElementsAre;
using Values = std::vector<float>;

// Writes graph JSON in which node i has the one entry i.
class GraphWriter {
 public:
  int Argument(const std::string& name, int storage_id = -1) {
    arguments_.push_back(size());
    return Add(StrCat(R"({"op": "null", "name": ")", name, R"(", "inputs": []})"), "[6]",
               storage_id);
  }

  int Call(const std::string& function, const std::vector<int>& inputs,
           const std::string& shape = "[6]", int storage_id = -1) {
    return Add(
        StrCat(R"({"op": "tvm_op", "name": ")", function, R"(", "inputs": [)", References(inputs),
               R"(], "attrs": {"func_name": ")", function, R"(", "num_inputs": ")", inputs.size(),
               R"(", "num_outputs": "1", "flatten_data": ")", function.starts_with("flat") ? 1 : 0,
               R"("}})"),
        shape, storage_id);
  }

  std::string Json(const std::vector<int>& heads) const {
    const auto list = [](const auto& items) { return "[" + Join(items, std::identity()) + "]"; };
    std::vector<int> rows(size() + 1);
    std::iota(rows.begin(), rows.end(), 0);
    return StrCat(R"({"nodes": )", list(nodes_), R"(, "arg_nodes": )", list(arguments_),
                  R"(, "heads": [)", References(heads), R"(], "attrs": {"dltype": ["list_str", )",
                  list(std::vector<std::string>(size(), R"("float32")")),
                  R"(], "shape": ["list_shape", )", list(shapes_),
                  R"(], "storage_id": ["list_int", )", list(storage_ids_),
                  R"(]}, "node_row_ptr": )", list(rows), "}");
  }

  int size() const { return static_cast<int>(nodes_.size()); }

 private:
  static std::string References(const std::vector<int>& nodes) {
    return Join(nodes, [](int node) { return StrCat("[", node, ", 0, 0]"); });
  }

  int Add(std::string node, std::string shape, int storage_id) {
    storage_ids_.push_back(storage_id < 0 ? size() : storage_id);
    shapes_.push_back(std::move(shape));
    nodes_.push_back(std::move(node));
    return size() - 1;
  }

  std::vector<std::string> nodes_;
  std::vector<std::string> shapes_;
  std::vector<int> storage_ids_;
  std::vector<int> arguments_;
};

NamedTensors Weight(const std::string& name, const Values& values) {
  return {{name},
          {{DataType::Float(32),
            {std::ssize(values)},
            Bytes({reinterpret_cast<const char*>(values.data()), 4 * values.size()})}}};
}

Bytes ParamsFile(const NamedTensors& tensors) {
  return Bytes(WriteToString([&](dmlc::Stream* stream) {
    BinaryWriter writer(stream);
    writer.Write(std::array<uint64_t, 2>{0xF7E58D4F05049CB7, 0});
    tensors.Write(writer);
  }));
}

class Graph : public ::testing::Test {
 protected:
  Module Factory(const std::string& json, NamedTensors weights = {}) const {
    return MakeGraphFactory({Bytes(json), std::move(weights)}, code_);
  }

  // 2x + w, with the weight listed first.
  static std::string Simple() {
    GraphWriter graph;
    const int w = graph.Argument("w");
    return graph.Json({graph.Call("blend", {graph.Argument("x"), w})});
  }

  Module code_ = Module::LoadFromFile(Fixture("graph_kernels"));
  Values ones_ = Values(6, 1);
  NDArray x_ = Floats({1, 2, 3, 4, 5, 6});
};

// Reshapes, copies, repeated outputs, inputs as outputs, and storage ids that are plain wrong.
TEST_F(Graph, RandomGraphsMatchAnInterpreter) {
  std::mt19937 random(10);
  for (int round = 0; round < 300; ++round) {
    GraphWriter graph;
    std::vector<Values> values = {ValuesOf(x_), ones_};
    graph.Argument("x");
    graph.Argument("w");
    const auto pick = [&] {
      return graph.size() - 1 - static_cast<int>(random() % std::min(graph.size(), 5));
    };
    for (auto steps = random() % 14; steps > 0; --steps) {
      const int a = pick();
      const int b = pick();
      const std::string function =
          std::array{"__nop", "__nop", "__copy", "blend", "blend", "flat_blend"}[random() % 6];
      Values result = values[a];
      for (int i = 0; i < 6 && function[0] != '_'; ++i) result[i] = 2 * result[i] + values[b][i];
      graph.Call(function, function[0] == '_' ? std::vector{a} : std::vector{a, b},
                 random() % 2 == 0 ? "[2, 3]" : "[6]", static_cast<int>(random() % 4));
      values.push_back(result);
    }
    const std::vector<int> heads = {pick(), pick(), pick()};
    Executor executor =
        Model::FromModule(Factory(graph.Json(heads), Weight("w", ones_))).CreateExecutor();
    const Array<NDArray> supplied = executor.Run({Floats(Values(6, -1))});
    executor.Run({x_}, supplied);
    const Array<NDArray> returned = executor.Run({x_});
    for (size_t i = 0; i < heads.size(); ++i) {
      ASSERT_EQ(ValuesOf(supplied[i]), values[heads[i]]) << graph.Json(heads);
      ASSERT_EQ(ValuesOf(returned[i]), values[heads[i]]) << graph.Json(heads);
    }
  }
}

TEST_F(Graph, WeightsAreSharedAndAreNotInputs) {
  const Model model = Model::FromModule(Factory(Simple(), Weight("w", ones_)));
  ASSERT_EQ(model.inputs().size(), 1);
  EXPECT_EQ(model.FindInput("x"), 0);
  EXPECT_EQ(model.module().GetFunction("get_metadata")().As<Metadata>()->inputs()[0]->name(), "x");
  const uint32_t holders = model.bundle().constants().use_count();
  Executor executor = model.CreateExecutor();
  EXPECT_THAT(ValuesOf(executor.Run({x_})[0]), ElementsAre(3, 5, 7, 9, 11, 13));
  EXPECT_EQ(model.bundle().constants().use_count(), holders);
  EXPECT_EQ(CountAllocations([&] { executor.Run({x_}); }), 0);
  EXPECT_ERROR(executor.Run({x_, {"w", x_}}), "'w' is a weight");
}

TEST_F(Graph, ActivationsAreReused) {
  GraphWriter graph;
  int last = graph.Argument("x");
  for (int i = 0; i < 50; ++i) last = graph.Call("blend", {last, 0});
  EXPECT_EQ(Model::FromModule(Factory(graph.Json({last}))).bundle().size(Region::kActivations),
            2 * kAlignment);
}

TEST_F(Graph, LinkedWeightsComeFromTheLibrary) {
  GraphWriter graph;
  const int x = graph.Argument("x");
  const Model model = Model::FromModule(
      Factory(graph.Json({graph.Call("blend", {x, graph.Argument("p0", 1000)})})));
  EXPECT_THAT(ValuesOf(model.CreateExecutor().Run({x_})[0]), ElementsAre(12, 24, 36, 48, 60, 72));
}

TEST_F(Graph, SettingAWeightChangesOneExecutorOnly) {
  const PackedFunc create = Factory(Simple(), Weight("w", ones_)).GetFunction("default");
  const Module changed = create(kCpu);
  const Module untouched = create(kCpu);
  EXPECT_EQ(changed.GetFunction("get_num_inputs")().As<int>(), 2);
  const auto first_value = [&](const Module& executor) {
    return *executor.GetFunction("run_from_inputs")(1, 0, "x", x_)
                .As<Array<NDArray>>()[0]
                .data<float>();
  };
  changed.GetFunction("set_input")("w", Floats(Values(6, 100)));
  EXPECT_EQ(first_value(changed), 102);
  const NDArray live = MisalignedFloats(ones_);
  changed.GetFunction("set_input_zero_copy")("w", live);
  *live.data<float>() = 50;
  EXPECT_EQ(first_value(changed), 52);
  *create(kCpu).As<Module>().GetFunction("get_input")("w").As<NDArray>().data<float>() = 7;
  EXPECT_EQ(first_value(untouched), 3);
}

TEST_F(Graph, TvmsWayToBuildFromPartsWorks) {
  const PackedFunc create = Registry::Require("tvm.graph_executor.create");
  const Bytes params = ParamsFile(Weight("w", ones_));
  const Module loaded = create(Simple(), code_, 1, 0);
  const Module sharing = create(Simple(), code_, 1, 0);
  const PackedFunc hook = [&](const Module&, DLTensor*, int storage_id, Device) {
    return storage_id == 0 ? Floats(ones_) : NDArray();
  };
  loaded.GetFunction("load_params")(params);
  sharing.GetFunction("share_params")(loaded, params);
  for (const Module& executor :
       {loaded, sharing, create(Simple(), code_, hook, 1, 0).As<Module>()}) {
    const NDArray y = Floats(ones_);
    executor.GetFunction("set_input")("x", x_);
    executor.GetFunction("set_output_zero_copy")("blend:0", y);
    executor.GetFunction("run")();
    EXPECT_THAT(ValuesOf(y), ElementsAre(3, 5, 7, 9, 11, 13));
  }
  EXPECT_TRUE(sharing.GetFunction("get_input")("w").As<NDArray>().same_as(
      loaded.GetFunction("get_input")("w").As<NDArray>()));
  EXPECT_ERROR(create(Simple(), code_, 2, 0), "CUDA device is unsupported");
}

TEST_F(Graph, TheFactoryHasABinaryForm) {
  const Module factory = Factory(Simple(), Weight("w", ones_));
  const BinaryReader reader(
      Bytes(WriteToString([&](dmlc::Stream* stream) { factory->SaveToBinary(stream); })));
  const Module loaded = Module::LoadFromBinary("GraphExecutorFactory", reader.stream());
  loaded.Import(code_);
  EXPECT_EQ(loaded.GetFunction("get_graph_json")().As<std::string>(), Simple());
  EXPECT_EQ(ValuesOf(loaded.GetFunction("get_graph_params")().As<Map<String, NDArray>>()["w"]),
            ones_);
  EXPECT_EQ(Model::FromModule(loaded.GetFunction("remove_params")()).inputs().size(), 2);
}

TEST_F(Graph, EveryIndexAndSizeIsChecked) {
  const auto load = [&](std::string_view from, std::string_view to) {
    std::string json = Simple();
    return Model::FromModule(
        Factory(json.replace(json.find(from), from.size(), to), Weight("w", ones_)));
  };
  EXPECT_ERROR(load("[[1, 0, 0], [0,", "[[2, 0, 0], [0,"),
               "node 2 'blend': earlier node 2 is out of range");
  EXPECT_ERROR(load("[[1, 0, 0], [0,", "[[1, 1, 0], [0,"), "output 1 is out of range");
  EXPECT_ERROR(load("[[2, 0, 0]]", "[[-1, 0, 0]]"), "heads: earlier node -1");
  EXPECT_ERROR(load("[0, 1, 2, 3]", "[0, 2, 1, 3]"), "'node_row_ptr' does not divide");
  EXPECT_ERROR(load(R"("arg_nodes": [0, 1])", R"("arg_nodes": [0])"), "lists 1 of the 2 arguments");
  EXPECT_ERROR(load(R"("arg_nodes": [0, 1])", R"("arg_nodes": [0, 2])"), "lists the operator");
  EXPECT_ERROR(load(R"("num_inputs": "2")", R"("num_inputs": "3")"), "disagree");
  EXPECT_ERROR(load("[[6], [6], [6]]", "[[6], [6]]"), "'shape' has 2 items but 'dltype' has 3");
  EXPECT_ERROR(load("[[6], [6], [6]]", "[[6], [6], [-6]]"), "entry 2: the shape [-6]");
  EXPECT_ERROR(load("[[6], [6], [6]]", "[[6], [6], [6.5]]"),
               "expected an integer in 'shape' but found '6.5'");
  EXPECT_ERROR(load("[[6], [6], [6]]", "[[2, 3], [6], [6]]"),
               "'w' is float32[6] but the graph expects float32[2, 3]");
  EXPECT_ERROR(load(R"("func_name": "blend")", R"("func_name": "blond")"), "did you mean 'blend'");
  EXPECT_ERROR(load(R"("storage_id")", R"("device_index": ["list_int", [1, 2, 2]], "storage_id")"),
               "CUDA device is unsupported");
  EXPECT_ERROR(load("{", "["), "not valid UTF-8 JSON");

  const Bytes params = ParamsFile(Weight("w", ones_));
  for (size_t size = 0; size < params.size(); ++size)
    EXPECT_ERROR(ReadParams(Bytes(params.view().substr(0, size))), "truncated");
}

TEST_F(Graph, DamagedJsonNeverCrashesTheLoader) {
  std::mt19937 random(11);
  int refused = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string json = Simple();
    json[random() % json.size()] = "0123456789-[],"[random() % 14];
    refused +=
        ErrorOf([&] { Model::FromModule(Factory(json)).CreateExecutor(); }) != "nothing was thrown"
            ? 1
            : 0;
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace ferrule::testing
