#include "estimator/model/synopsis/residual_share.h"

#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/shrink.h"
#include "estimator/model/synopsis/test_tables.h"

namespace statstore::estimator {
namespace {

using ResidualShareTest = TinyTables;

TEST_F(ResidualShareTest, TriesAConditionOnTheSampledRowsThatJoin) {
  Make("x", {{"k", {1, 0, 1, 0, 2, 0}}, {"v", {1, 0, 5, 0, 0, 0}}}, {.step = 2});
  Make("y", {{"k", {1, 1, 3}}, {"w", {3, 0, 9}}});
  const JoinTree tree({Filtered("x"), Filtered("y")}, {Equal("x.k", "y.k")}, 0b11);
  const Expr less = Sql("x.v < y.w");
  EXPECT_EQ(TablesRead(tree, less), 0b11);
  // Key 1 makes four pairs, of which 1 < 3 passes. So few are heard twice: without the tables'
  // filters, and with them.
  EXPECT_DOUBLE_EQ(ResidualShare(tree, {{less, 0.25}}, 0b11), 0.25);
  EXPECT_DOUBLE_EQ(ResidualShare(tree, {{less, 0.5}}, 0b11),
                   Shrink(1, 4, Shrink(1, 4, 0.5, kResidualPriorStrength), kResidualPriorStrength));
  EXPECT_EQ(ResidualShare(tree, {{less, 0.5}}, 0b01), 1);
}

TEST_F(ResidualShareTest, IsExactForWholeTables) {
  Make("x", {{"k", {1, 1, 2}}, {"v", {1, 5, 0}}});
  Make("y", {{"k", {1, 1, 3}}, {"w", {3, 0, 9}}});
  const JoinTree tree({Filtered("x"), Filtered("y")}, {Equal("x.k", "y.k")}, 0b11);
  EXPECT_DOUBLE_EQ(ResidualShare(tree, {{Sql("x.v < y.w"), 0.5}}, 0b11), 0.25);
}

}  // namespace
}  // namespace statstore::estimator
