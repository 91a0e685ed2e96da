#include "estimator/model/synopsis/key_join.h"

#include "estimator/model/synopsis/test_tables.h"

namespace statstore::estimator {
namespace {

using testing::ElementsAre;
using KeyJoinTest = TinyTables;

TEST_F(KeyJoinTest, SumsTheProductsOfEachKeysRows) {
  Make("x", {{"k", {1, 1, 1, 2, 3}}});
  Make("y", {{"k", {1, 2, 2, 4}}});
  const JoinTree tree({Filtered("x"), Filtered("y")}, {Equal("x.k", "y.k")}, 0b11);
  EXPECT_NEAR(operators.joiner().Rows(tree, 0b11), 3 * 1 + 1 * 2, 1e-5);
  const KeyJoiner::Matches matches = operators.joiner().FindMatches(tree, 0, 0b11, 1);
  EXPECT_THAT(matches.chances, ElementsAre(1, 1, 1, 1, 0));
  EXPECT_DOUBLE_EQ(matches.share, 4.0 / 5);
}

TEST_F(KeyJoinTest, EachRowPassesUpWhatItJoinsBeneathIt) {
  Make("x", {{"k", {1, 1, 2}}});
  Make("y", {{"k", {1, 2, 2}}, {"j", {7, 8, 9}}});
  Make("z", {{"j", {7, 7, 7, 8}}, {"v", {0, 1, 1, 1}}});
  const JoinTree tree({Filtered("x"), Filtered("y"), Filtered("z", {"z.v = 1"})},
                      {Equal("x.k", "y.k"), Equal("y.j", "z.j")}, 0b111);
  // The rows of y join 2 x 2, 1 x 1 and 1 x 0 rows.
  EXPECT_NEAR(operators.joiner().Rows(tree, 0b111), 5, 1e-5);
  EXPECT_NEAR(operators.joiner().Rows(tree, 0b110), 3, 1e-5);
}

}  // namespace
}  // namespace statstore::estimator
