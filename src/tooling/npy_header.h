#ifndef FERRULE_TOOLING_NPY_HEADER_H_
#define FERRULE_TOOLING_NPY_HEADER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ferrule {

// The Python dictionary at the start of a `.npy` file.
struct NpyFields {
  std::string descr;
  bool fortran_order = false;
  std::vector<int64_t> shape;

  static NpyFields Parse(std::string_view text);
};

}  // namespace ferrule

#endif  // FERRULE_TOOLING_NPY_HEADER_H_
