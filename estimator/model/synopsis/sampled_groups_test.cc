#include "estimator/model/synopsis/sampled_groups.h"

#include "estimator/model/synopsis/test_tables.h"

namespace statstore::estimator {
namespace {

using SampledGroupsTest = TinyTables;

TEST_F(SampledGroupsTest, ACountedColumnHasItsValuesAndNull) {
  Make("t", {{"a", {1, 2, 1, 3, 1, {}}}}, {.step = 2});
  EXPECT_EQ(CountSampledGroups(operators, {{{.tables = {Filtered("t")}}}}, {0}), 4);
}

TEST_F(SampledGroupsTest, AddsChaosEstimateOfTheUnseenCombinations) {
  Make("t",
       {{"a", {1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 1, 1}}, {"b", {1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3}}},
       {.step = 2});
  // The sample has two groups twice and two once, in 6 of 12 rows: 2^2 / (2 x 2 + 2 x 6 / 6) more.
  EXPECT_DOUBLE_EQ(CountSampledGroups(operators, {{{.tables = {Filtered("t")}}}}, {0, 1}).value(),
                   4 + 2.0 / 3);
}

TEST_F(SampledGroupsTest, CountsOnlyTheRowsThatJoin) {
  Make("x", {{"k", {1, 1, 2, 3}}, {"g", {5, 5, 6, 7}}});
  Make("y", {{"k", {1, 2}}});
  const SampledRelation joined{
      {{.tables = {Filtered("x"), Filtered("y")}, .equalities = {Equal("x.k", "y.k")}}}};
  EXPECT_EQ(CountSampledGroups(operators, joined, {Sql("x.g").column}), 2);
}

}  // namespace
}  // namespace statstore::estimator
