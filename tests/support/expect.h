#ifndef FERRULE_TESTS_SUPPORT_EXPECT_H_
#define FERRULE_TESTS_SUPPORT_EXPECT_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "ferrule/core/error.h"

namespace ferrule::testing {

// "Kind: message" for what `work` throws.
template <typename Work>
std::string ErrorOf(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return StrCat(error.kind(), ": ", error.message());
  }
  return "nothing was thrown";
}

}  // namespace ferrule::testing

#define EXPECT_ERROR(statement, text) \
  EXPECT_THAT(::ferrule::testing::ErrorOf([&] { (void)(statement); }), ::testing::HasSubstr(text))

#endif  // FERRULE_TESTS_SUPPORT_EXPECT_H_
