#include "estimator/model/synopsis/join_tree.h"

#include "estimator/model/synopsis/test_tables.h"

namespace statstore::estimator {
namespace {

using testing::ElementsAre;
using JoinTreeTest = TinyTables;

TEST_F(JoinTreeTest, EqualitiesOnOneKeyMakeOneVariable) {
  for (const char* name : {"x", "y", "z"}) Make(name, {{"k", {1, 2}}});
  const JoinTree tree({Filtered("x"), Filtered("y"), Filtered("z")},
                      {Equal("x.k", "y.k"), Equal("y.k", "z.k")}, 0b111);
  ASSERT_EQ(tree.variables.size(), 1);
  EXPECT_EQ(tree.variables[0].size(), 3);
  EXPECT_TRUE(tree.left_over.empty());
  EXPECT_EQ(tree.Reach(0, 0b101), 0b101);
  EXPECT_EQ(tree.Reach(0, 0b111, tree.variables.data()), 0b001);
}

TEST_F(JoinTreeTest, ACycleLeavesOverItsKeyWithTheFewestValues) {
  Make("x", {{"a", {1, 2, 3, 4}}, {"c", {1, 1, 2, 2}}});
  Make("y", {{"a", {1, 2, 3, 4}}, {"b", {1, 2, 3, 3}}});
  Make("z", {{"b", {1, 2, 3, 3}}, {"c", {1, 1, 2, 2}}});
  const JoinTree tree({Filtered("x"), Filtered("y"), Filtered("z")},
                      {Equal("x.c", "z.c"), Equal("x.a", "y.a"), Equal("y.b", "z.b")}, 0b111);
  EXPECT_EQ(tree.variables.size(), 2);
  ASSERT_EQ(tree.left_over.size(), 1);
  EXPECT_THAT(ColumnsOf(tree.left_over[0].condition),
              ElementsAre(Sql("x.c").column, Sql("z.c").column));
  EXPECT_EQ(tree.left_over[0].prior, 1.0 / 2);
}

}  // namespace
}  // namespace statstore::estimator
