#include "estimator/model/synopsis/synopsis_model.h"

#include "estimator/model/synopsis/test_tables.h"

namespace statstore::estimator {
namespace {

using SynopsisModelTest = TinyTables;

TEST_F(SynopsisModelTest, SeesTheSkewThatPlainStatisticsHide) {
  Make("x", {{"k", {1, 1, 1, 1, 2, 3}}});
  Make("y", {{"k", {1, 1, 1, 1, 2, 3}}});
  const std::string sql = "SELECT * FROM x JOIN y ON x.k = y.k";
  EXPECT_NEAR(Rows(sql), 4 * 4 + 1 + 1, 1e-4);
  EXPECT_EQ(Rows(sql, Model::kHive), 6 * 6 / 3);
}

TEST_F(SynopsisModelTest, LeavesATableWithoutASynopsisAndRowsAboveALimitToThePlainModel) {
  Make("x", {{"k", {1, 1, 1, 1, 2, 3}}});
  Add("plain", 6, {{"k", Integers(1, 3, 3)}});
  EXPECT_EQ(Rows("SELECT * FROM x JOIN plain p ON x.k = p.k"), 6 * 6 / 3);
  EXPECT_EQ(Rows("SELECT * FROM x WHERE k = 1"), 4);
  EXPECT_EQ(Rows("SELECT * FROM (SELECT * FROM x LIMIT 6) l WHERE k = 1"), 6 / 3);
}

TEST_F(SynopsisModelTest, OrdersAJoinByItsSubjoins) {
  Make("x", {{"a", {1, 1, 1, 2}}});
  Make("y", {{"a", {1, 1, 1, 2}}, {"b", {1, 1, 1, 2}}});
  Make("z", {{"b", {1, 2, 2, 2}}});
  // With equal plain statistics, x and y make 10 rows, and y and z only 6.
  EXPECT_EQ(Explain("SELECT * FROM x JOIN y ON x.a = y.a JOIN z ON y.b = z.b").join_order.back(),
            "x");
}

}  // namespace
}  // namespace statstore::estimator
