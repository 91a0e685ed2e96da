#include "estimator/model/synopsis/sampled_relation.h"

#include "estimator/model/synopsis/test_tables.h"

namespace statstore::estimator {
namespace {

using SampledRelationTest = TinyTables;

TEST_F(SampledRelationTest, AnOuterJoinHasABlockForTheRowsWithoutAMatch) {
  Make("x", {{"k", {1, 1, 1, 2, 3}}});
  Make("y", {{"k", {1, 2, 2, 4}}});
  const Relation left{.columns = {Sql("x.k").column}};
  const Relation right{.columns = {Sql("y.k").column}};
  const auto join = [&](JoinType type) {
    return operators
        .Join(BoundPlan::Join(type, {}, {}, {Sql("x.k = y.k")}), {{{.tables = {Filtered("x")}}}},
              {{{.tables = {Filtered("y")}}}}, {&left, &right}, why)
        .value();
  };
  // Five pairs match. The 3 of x and the 4 of y do not.
  for (const auto& [type, rows] : {std::pair(JoinType::kInner, 5),
                                   {JoinType::kLeft, 6},
                                   {JoinType::kRight, 6},
                                   {JoinType::kFull, 7},
                                   {JoinType::kSemi, 4},
                                   {JoinType::kAnti, 1}}) {
    EXPECT_NEAR(operators.Rows(join(type)), rows, 1e-5) << static_cast<int>(type);
  }
  EXPECT_EQ(join(JoinType::kFull).blocks.size(), 3);
  EXPECT_NEAR(operators.Rows(operators.Filter(join(JoinType::kLeft), {Sql("y.k IS NULL")}, why)), 1,
              1e-5);
  EXPECT_NEAR(operators.Rows(operators.Filter(join(JoinType::kLeft), {Sql("y.k = 2")}, why)), 2,
              1e-5);
}

}  // namespace
}  // namespace statstore::estimator
