#include "estimator/model/synopsis/shrink.h"

#include <gtest/gtest.h>

namespace statstore::estimator {
namespace {

TEST(Shrink, WeighsThePriorAsTheRowsThatWouldGiveItsStrengthInPasses) {
  // At 1%, one pass takes 100 rows: (0 + 1) / (100 + 100).
  EXPECT_DOUBLE_EQ(Shrink(0, 100, 0.01, 1), 0.005);
  // Against a sample at 16%, it is worth 1 / sqrt(0.01 x 0.16) = 25 rows: 16.25 / 125.
  EXPECT_DOUBLE_EQ(Shrink(16, 100, 0.01, 1), 0.13);
}

TEST(Shrink, TakesWhicheverThereIs) {
  EXPECT_EQ(Shrink(0, 0, 0.3, 1), 0.3);
  EXPECT_EQ(Shrink(16, 100, 0, 1), 0.16);
}

}  // namespace
}  // namespace statstore::estimator
