#include <atomic>

#include "ferrule/core/registry.h"
#include "ferrule/metadata/metadata_module.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

using ::testing::ElementsAre;

constexpr int64_t kShape[] = {1, 8};
constexpr TVMTensorInfo kTensors[] = {{"x", kShape, 2, {0, 8, 1}}, {"mask", kShape, 1, {1, 1, 1}}};
constexpr TVMMetadata kVersion1 = {1,       kTensors, 2,       kTensors, 1,
                                   nullptr, 0,        nullptr, 0,        "tvmgen_test"};
constexpr const char* kAxes[] = {"batch", nullptr};
constexpr FerruleTensorDetails kDetails[] = {{0.5, -3, "NC", kAxes}};

TEST(Metadata, WrapsTheStructsWithoutCopying) {
  const Metadata metadata(&kVersion1);
  EXPECT_STREQ(metadata->c_struct_name(), "TVMMetadata");
  EXPECT_EQ(metadata->inputs()[0]->shape().data(), kShape);
  EXPECT_EQ(metadata->inputs()[1]->name().data(), kTensors[1].name);
  EXPECT_EQ(metadata->inputs()[1]->dtype(), DataType::Bool());
  EXPECT_FALSE(metadata->inputs()[0]->quantized());
  EXPECT_ERROR(metadata->outputs()[1], "IndexError");

  const TensorInfos inputs = metadata->inputs();
  static_assert(std::random_access_iterator<TensorInfos::iterator>);
  EXPECT_EQ(std::find_if(inputs.begin(), inputs.end(),
                         [](const TensorInfo& info) { return info->name() == "mask"; }) -
                inputs.begin(),
            1);
}

TEST(Metadata, FieldsAreReflectedAsTypedArrays) {
  const MetadataArray inputs = GetField(Metadata(&kVersion1), "inputs");
  EXPECT_EQ(inputs->kind(), MetadataKind::kStruct);
  EXPECT_STREQ(inputs->c_struct_name(), "TVMTensorInfo");
  const MetadataArray shape = GetField(inputs->at(0), "shape");
  EXPECT_EQ(shape->kind(), MetadataKind::kInt64);
  EXPECT_EQ(shape->at(1).As<int>(), 8);
}

TEST(Metadata, Version2AddsQuantisationAndNames) {
  FerruleMetadata raw = {kVersion1, nullptr, kDetails};
  raw.base.version = 2;
  const TensorInfo output = Metadata(&raw.base)->outputs()[0];
  EXPECT_EQ(output->scale(), 0.5);
  EXPECT_EQ(output->zero_point(), -3);
  EXPECT_EQ(output->layout(), "NC");
  EXPECT_THAT(output->dimension_names(), ElementsAre("batch", ""));
}

TEST(Metadata, NodesKeepTheirLibraryLoaded) {
  const ConstantInfo constant = Module::LoadFromFile(Fixture("digits"))
                                    .RequireFunction("get_metadata")()
                                    .As<Metadata>()
                                    ->constant_pools()[0];
  EXPECT_EQ(constant->name_hint(), "fused_constant_let");
  EXPECT_EQ(DescribeTensor(constant->data()), "float32[24, 64]");
}

class LazyMetadata : public ::testing::Test {
 protected:
  static Any GetWith(const PackedFunc& source) {
    Registry::Register("get_c_metadata", source, true);
    return CreateMetadataModule().GetFunction("get_metadata")();
  }
  static Any GetFrom(TVMMetadata raw) {
    return GetWith([&] { return static_cast<void*>(&raw); });
  }
  void TearDown() override { Registry::Remove("get_c_metadata"); }
};

TEST_F(LazyMetadata, IsFoundOnceUnderARace) {
  std::atomic<int> calls = 0;
  Registry::Register("get_c_metadata", [&] {
    ++calls;
    return static_cast<void*>(const_cast<TVMMetadata*>(&kVersion1));
  });
  const PackedFunc get = CreateMetadataModule().GetFunction("get_metadata");
  RunOnThreads(8, [&](int) { EXPECT_EQ(get().As<Metadata>()->mod_name(), "tvmgen_test"); });
  EXPECT_EQ(calls, 1);
}

TEST_F(LazyMetadata, AGivenOneNeedsNoLookup) {
  const Metadata given(&kVersion1);
  EXPECT_TRUE(
      CreateMetadataModule(given).GetFunction("get_metadata")().As<Metadata>().same_as(given));
}

TEST_F(LazyMetadata, EachFailureHasItsOwnMessage) {
  EXPECT_ERROR(CreateMetadataModule().GetFunction("get_metadata")(), "get_c_metadata is missing");
  EXPECT_ERROR(GetWith([] { Throw(kOSError, "no"); }), "get_c_metadata failed: no");
  EXPECT_ERROR(GetWith([] { return 5; }), "must return a pointer but returned int 5");
  EXPECT_ERROR(GetWith([]() -> void* { return nullptr; }), "returned a null pointer");
  EXPECT_ERROR(GetFrom({.version = 3}), "unknown metadata version 3");
  EXPECT_ERROR(GetFrom({.version = 1, .num_inputs = -1, .mod_name = "m"}), "has -1 inputs");
  EXPECT_ERROR(GetFrom({.version = 1, .num_outputs = 1, .mod_name = "m"}),
               "outputs are a null pointer");
}

}  // namespace
}  // namespace ferrule::testing
