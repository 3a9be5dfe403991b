#include "ferrule/core/object.h"

#include <cstring>

#include "ferrule/core/reflection.h"
#include "ferrule/core/string.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

struct AnimalNode : Object {
  FERRULE_OBJECT(AnimalNode, Object, "test.Animal", Field<&AnimalNode::legs>("legs"));
  int legs = 4;
};

struct DogNode : AnimalNode {
  FERRULE_OBJECT(DogNode, AnimalNode, "test.Dog", Field<&DogNode::Sound>("sound"));
  explicit DogNode(int* deaths = nullptr) : deaths(deaths) {}
  ~DogNode() {
    if (deaths != nullptr) ++*deaths;
  }
  std::string Sound() const { return legs > 0 ? "woof" : ""; }
  int* deaths;
};

struct alignas(256) PuppyNode final : DogNode {
  FERRULE_OBJECT(PuppyNode, DogNode, "test.Puppy");
};

struct CatNode final : AnimalNode {
  FERRULE_OBJECT(CatNode, AnimalNode, "test.Cat");
};

struct ImpostorNode : Object {
  FERRULE_OBJECT(ImpostorNode, Object, "test.Animal");
};

using Animal = Ref<AnimalNode>;
using Dog = Ref<DogNode, Animal>;

TEST(Object, DiesWithItsLastReference) {
  int deaths = 0;
  Dog dog = make_object<DogNode>(&deaths);
  ObjectRef other = dog;
  EXPECT_EQ(dog.use_count(), 2);
  dog = nullptr;
  EXPECT_EQ(deaths, 0);
  other = nullptr;
  EXPECT_EQ(deaths, 1);
}

TEST(Object, CountsAcrossThreads) {
  int deaths = 0;
  std::vector<Dog> dogs(4, make_object<DogNode>(&deaths));
  RunOnThreads(4, [&](int thread) {
    for (int i = 0; i < 20000; ++i) dogs[thread] = Dog(dogs[thread]);
    dogs[thread] = nullptr;
  });
  EXPECT_EQ(deaths, 1);
}

TEST(Object, CastsFollowInheritance) {
  const ObjectRef puppy = make_object<PuppyNode>();
  EXPECT_EQ(puppy->GetTypeKey(), "test.Puppy");
  EXPECT_EQ(reinterpret_cast<uintptr_t>(puppy.as<PuppyNode>()) % 256, 0);
  EXPECT_NE(puppy.as<AnimalNode>(), nullptr);
  EXPECT_NE(puppy.as<Object>(), nullptr);
  EXPECT_EQ(puppy.as<CatNode>(), nullptr);
  EXPECT_EQ(ObjectRef(make_object<AnimalNode>()).as<DogNode>(), nullptr);
  EXPECT_EQ(Downcast<Dog>(puppy)->Sound(), "woof");
  EXPECT_ERROR(Downcast<Dog>(make_object<CatNode>()), "expected test.Dog but got test.Cat");
}

TEST(Object, TwoClassesCannotShareAKey) {
  make_object<AnimalNode>();
  EXPECT_ERROR(make_object<ImpostorNode>(), "two different classes, AnimalNode and ImpostorNode");
}

TEST(Object, ReflectsOwnAndInheritedFields) {
  const Dog dog = make_object<PuppyNode>();
  EXPECT_EQ(ListFields(dog).size(), 2);
  EXPECT_EQ(GetField(dog, "legs").As<int>(), 4);
  EXPECT_EQ(GetField(dog, "sound").As<String>(), "woof");
  EXPECT_ERROR(GetField(dog, "wings"),
               "AttributeError: test.Puppy has no field 'wings'; it has legs, sound");
}

// Kernel libraries built on tvm-ffi's headers read these words themselves.
TEST(Object, HasTheLayoutOfTvmFfi) {
  struct Header {
    uint64_t counts;
    int32_t type_index;
    uint32_t zero;
    void (*deleter)(void*, int);
    const char* data;
    size_t size;
  } header{};
  const String text("abc");
  std::memcpy(&header, static_cast<const void*>(text.get()), sizeof(header));
  EXPECT_EQ(header.counts, 0x100000001);
  EXPECT_EQ(header.type_index, 65);
  EXPECT_EQ(header.zero, 0);
  EXPECT_STREQ(header.data, "abc");
  EXPECT_EQ(header.size, 3);
}

}  // namespace
}  // namespace ferrule::testing
