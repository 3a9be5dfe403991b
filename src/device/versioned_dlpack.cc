#include "device/versioned_dlpack.h"

namespace ferrule {
namespace {

struct Import final : Object {
  ~Import() {
    if (managed != nullptr && managed->deleter != nullptr) managed->deleter(managed);
  }
  VersionedTensor* managed = nullptr;
};

}  // namespace

NDArray FromVersioned(VersionedTensor* managed) {
  if (managed->major_version != 1)
    Throw(kNotImplementedError, "DLPack version ", managed->major_version, " is unsupported");
  const auto owner = make_object<Import>();
  NDArray array = NDArray::FromExternal(managed->tensor, owner);
  owner->managed = managed;
  return array;
}

VersionedTensor* ToVersioned(NDArray array) {
  const auto release = [](VersionedTensor* self) {
    static_cast<Object*>(self->context)->DecRef();
    delete self;
  };
  auto* managed = new VersionedTensor{1, 1, nullptr, release, 0, array.tensor()};
  managed->tensor.dtype = array.dtype();
  managed->context = array.release();
  return managed;
}

}  // namespace ferrule
