// Real compiler output, which is kept outside the repository.
#ifndef FERRULE_TESTS_SUPPORT_CORPUS_H_
#define FERRULE_TESTS_SUPPORT_CORPUS_H_

#include <cstdlib>
#include <string>

#include "ferrule/tooling/comparison.h"
#include "ferrule/tooling/npy.h"
#include "module/file.h"
#include "support/expect.h"

namespace ferrule::testing {

inline std::string CorpusRoot() {
  const char* root = std::getenv("FERRULE_CORPUS");
  return root != nullptr ? root : "";
}

// One model's folder.
struct CorpusModel {
  std::string Path(std::string_view file) const {
    return StrCat(CorpusRoot(), "/models/", name, "/", file);
  }

  NDArray Read(std::string_view stem) const {
    size_t offset = 0;
    return NDArray::CopyOf(ReadNpy(ReadFile(Path(stem) + ".npy"), &offset));
  }

  NDArray BlankLike(std::string_view stem) const {
    const NDArray like = Read(stem);
    return NDArray::Zeros(like.shape(), like.dtype());
  }

  void Expect(std::string_view stem, const NDArray& actual) const {
    EXPECT_EQ(CompareValues(Any(Read(stem)), Any(actual)).difference, "") << name << " " << stem;
  }

  std::string name;
};

}  // namespace ferrule::testing

#endif  // FERRULE_TESTS_SUPPORT_CORPUS_H_
