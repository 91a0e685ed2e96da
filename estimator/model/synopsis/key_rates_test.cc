#include "estimator/model/synopsis/key_rates.h"

#include "estimator/model/synopsis/test_tables.h"

namespace statstore::estimator {
namespace {

using testing::ElementsAre;
using testing::Pair;
using KeyRatesTest = TinyTables;

TEST_F(KeyRatesTest, AConditionOnTheKeyAppliesToItsCounts) {
  Make("x", {{"k", {1, 2, 1, 2, 1, 2}}}, {.step = 2});
  Make("y", {{"k", {1, 2}}});
  const auto aligned = Aligned("x", "y");
  const KeyRates rates(*Filtered("x", {"x.k = 2"}), {0}, *aligned, 0, columns);
  EXPECT_THAT(ByKey(*aligned, rates.OwnRows().rows), ElementsAre(Pair(1, 0), Pair(2, 3)));
}

TEST_F(KeyRatesTest, AWholeSampleGivesEachKeyItsPassingRows) {
  Make("x", {{"k", {1, 1, 2, 2, 3}}, {"v", {0, 1, 1, 1, 1}}});
  Make("y", {{"k", {1, 2}}});
  const auto aligned = Aligned("x", "y");
  const KeyRates rates(*Filtered("x", {"x.v = 1"}), {0}, *aligned, 0, columns);
  EXPECT_THAT(ByKey(*aligned, rates.OwnRows().rows), ElementsAre(Pair(1, 1), Pair(2, 2)));
  // The last passing row has a key that y lacks.
  std::vector<float> values = rates.RowValues();
  rates.MultiplyRows({10, 10}, values);
  EXPECT_THAT(values, ElementsAre(10, 10, 10, 0));
}

TEST_F(KeyRatesTest, UnseenRowsFollowTheSampledRowsOfTheirOwnKey) {
  Make("x", {{"k", {1, 1, 1, 1, 2, 2, 2, 2}}, {"v", {1, 1, 1, 1, 0, 0, 0, 0}}}, {.step = 2});
  Make("y", {{"k", {1, 2}}});
  const auto aligned = Aligned("x", "y");
  const auto rows = ByKey(
      *aligned, KeyRates(*Filtered("x", {"x.v = 1"}), {0}, *aligned, 0, columns).OwnRows().rows);
  // Independence would give key 1 its 2 seen rows and 1 of the unseen, and key 2 the other.
  EXPECT_GT(rows.at(1), 3.25);
  EXPECT_NEAR(rows.at(1) + rows.at(2), 4, 1e-5);
}

}  // namespace
}  // namespace statstore::estimator
