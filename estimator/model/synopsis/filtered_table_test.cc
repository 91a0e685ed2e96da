#include "estimator/model/synopsis/filtered_table.h"

#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/shrink.h"
#include "estimator/model/synopsis/test_tables.h"

namespace statstore::estimator {
namespace {

using testing::ElementsAre;
using FilteredTableTest = TinyTables;

TEST_F(FilteredTableTest, OneColumnGoesByItsCountsAndNotByTheSample) {
  Make("t", {{"a", {1, 2, 1, 2, 1, 2, 3, 2}}}, {.step = 2});
  // The sample is 1, 1, 1, 3, and has none of the four 2s.
  const auto twos = Filtered("t", {"t.a = 2"});
  EXPECT_EQ(twos->rows, 4);
  EXPECT_EQ(twos->most_rows, 4);
  EXPECT_TRUE(twos->passing.empty());
  EXPECT_THAT(Filtered("t", {"t.a >= 2", "t.a <> 2"})->passing, ElementsAre(3));
}

TEST_F(FilteredTableTest, ASecondColumnKeepsTheShareOfTheSampledRowsThatPassIt) {
  Make("t", {{"a", {1, 1, 1, 1, 2, 2, 3, 3}}, {"b", {0, 1, 0, 0, 0, 1, 1, 1}}}, {.step = 2});
  // Of the 4 rows with a = 1, the sample has 2, and both pass. The other 2 pass at a rate between
  // that and the half of all rows that do.
  const double rate = Shrink(2, 2, std::pow(0.5, kDependentExponent), kFilterPriorStrength);
  EXPECT_DOUBLE_EQ(Filtered("t", {"t.a = 1", "t.b = 0"})->rows, 2 + 2 * rate);
}

TEST_F(FilteredTableTest, AConditionThatCannotBeEvaluatedOnlyScales) {
  Make("t", {{"a", {1, 1, 2, 2}}});
  const auto table = Filtered("t", {"t.a = 1", "my_udf(t.a)"});
  EXPECT_EQ(table->rows, 2 * 0.5);
  EXPECT_EQ(table->most_rows, 2);
  EXPECT_TRUE(why.guess);
}

}  // namespace
}  // namespace statstore::estimator
