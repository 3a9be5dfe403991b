// A handwritten 7.
#ifndef FERRULE_APPS_EXAMPLES_DIGITS_SEVEN_H_
#define FERRULE_APPS_EXAMPLES_DIGITS_SEVEN_H_

#include <stdint.h>

// clang-format off
static const uint8_t kPixels[64] = {
     0,  0,  5, 16, 12,  2,  0,  0,
     0,  0,  4, 11, 16, 10,  0,  0,
     0,  0,  0,  0, 14, 11,  0,  0,
     0,  0,  2,  4, 14, 14,  2,  0,
     0,  0, 13, 16, 16, 10,  4,  0,
     0,  0,  3, 10, 14,  0,  0,  0,
     0,  0,  0, 15,  5,  0,  0,  0,
     0,  0,  6, 11,  0,  0,  0,  0,
};
// clang-format on

#endif  // FERRULE_APPS_EXAMPLES_DIGITS_SEVEN_H_
