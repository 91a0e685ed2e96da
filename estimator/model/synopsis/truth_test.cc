#include "estimator/model/synopsis/truth.h"

#include "estimator/model/synopsis/test_tables.h"

namespace statstore::estimator {
namespace {

using TruthTest = TinyTables;
using enum Truth;

TEST_F(TruthTest, FollowsThreeValuedLogicForEachValueAndThenNull) {
  Make("t", {{"a", {3, 1, 2, {}}}});
  const auto by_code = [&](const std::string& sql) {
    return TruthByCode(Sql(sql), Index("t").Column(0)->Sample());
  };
  EXPECT_EQ(by_code("t.a >= 2"), Truths({kFalse, kTrue, kTrue, kNull}));
  EXPECT_EQ(by_code("t.a < 1.5"), Truths({kTrue, kFalse, kFalse, kNull}));
  EXPECT_EQ(by_code("NOT t.a IN (1, 3)"), Truths({kFalse, kTrue, kFalse, kNull}));
  EXPECT_EQ(by_code("t.a IS NULL OR t.a = 3"), Truths({kFalse, kFalse, kTrue, kTrue}));
  EXPECT_EQ(by_code("t.a % 2 = 1"), Truths({kTrue, kFalse, kTrue, kNull}));
  EXPECT_EQ(by_code("my_udf(t.a)"), std::nullopt);
}

TEST_F(TruthTest, ComparesTwoColumnsRowByRow) {
  Make("t", {{"a", {1, 5, {}}}, {"b", {2, 2, 2}}});
  const ColumnFinder find = [&](ColumnId id) { return Index("t").Column(id)->Sample(); };
  EXPECT_EQ(TruthByRow(Sql("t.a < t.b"), find, 3), Truths({kTrue, kFalse, kNull}));
  EXPECT_EQ(TruthByRow(Sql("t.a + t.b = 7"), find, 3), Truths({kFalse, kTrue, kNull}));
}

}  // namespace
}  // namespace statstore::estimator
