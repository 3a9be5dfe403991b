#ifndef FERRULE_DEVICE_COMPACT_LAYOUT_H_
#define FERRULE_DEVICE_COMPACT_LAYOUT_H_

#include "ferrule/device/tensor_layout.h"

namespace ferrule {

// A compact tensor with no data, whose shape and then strides are written to `storage`.
inline DLTensor LayOutCompactly(ShapeView shape, DLDataType dtype, Device device,
                                int64_t* storage) {
  int64_t* strides = storage + shape.size();
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    storage[axis] = shape[axis];
    strides[axis] = stride;
  }
  return {nullptr, device, static_cast<int>(shape.size()), dtype, storage, strides, 0};
}

}  // namespace ferrule

#endif  // FERRULE_DEVICE_COMPACT_LAYOUT_H_
