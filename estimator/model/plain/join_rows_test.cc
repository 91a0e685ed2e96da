#include "estimator/test_source.h"

namespace statstore::estimator {
namespace {

using JoinRowsTest = WarehouseTest;

std::string SalesJoin(const std::string& type, const std::string& rest = "") {
  return "SELECT * FROM sales s " + type + " JOIN customers c ON s.customer = c.id " + rest;
}

TEST_F(JoinRowsTest, KeyJoinFollowsTheKeySidesSelectivity) {
  ExpectRows({{SalesJoin(""), 100'000},
              {SalesJoin("", "WHERE c.region = 1"), 10'000},
              {SalesJoin("", "WHERE c.region = 1 AND s.amount <= 50"), 5'000},
              {SalesJoin("", "WHERE c.id = 5"), 100},
              {SalesJoin("", "WHERE c.id = 5 AND s.customer = 5"), 100},
              {SalesJoin("", "WHERE c.id = 5 AND s.customer = 6"), 1},
              {SalesJoin("", "WHERE c.id <= 100 AND s.customer <= 100"), 10'000},
              {"SELECT * FROM customers c JOIN sales s ON c.id = s.customer", 100'000}});
  EXPECT_THAT(source.Explain(SalesJoin("")).root.reasoning.rule, testing::StartsWith("key join"));
}

TEST_F(JoinRowsTest, NdvScalingAppliesWhenTheKeyHasFewerValues) {
  Column("sales", "customer").stats = Integers(1, 4'000, 4'000);
  ExpectRows({{SalesJoin(""), 25'000}});
  Column("sales", "customer").stats = Integers(1, 100, 100);
  ExpectRows({{SalesJoin(""), 100'000},
              {SalesJoin("", "WHERE c.region = 1"), 10'000},
              {SalesJoin("", "WHERE c.id = 5"), 1'000}});
}

TEST_F(JoinRowsTest, UsesTheNdvFormulaWithoutAKey) {
  const std::string join = "SELECT * FROM sales a JOIN sales b ON a.amount = b.amount ";
  ExpectRows({{join, 1e8},
              {join + "AND a.status = b.status", 2.5e7},
              {join + "AND a.customer = b.customer AND a.day = b.day", 1e5},
              {join + "AND b.amount = a.amount", 1e8},
              {join + "JOIN sales c ON c.amount = a.amount AND c.amount = b.amount", 1e11},
              {"SELECT * FROM customers, regions", 10'000}});
}

TEST_F(JoinRowsTest, CoversOuterSemiAndAntiJoins) {
  const std::string one_region = "AND c.region = 1";
  ExpectRows({{SalesJoin("LEFT", one_region), 100'000},
              {SalesJoin("LEFT", one_region + " WHERE c.id IS NULL"), 90'000},
              {SalesJoin("LEFT", "WHERE c.region = 1"), 10'000},
              {SalesJoin("LEFT", "AND s.amount = 1"), 100'000},
              {SalesJoin("RIGHT", one_region), 10'900},
              {SalesJoin("FULL", one_region), 100'900},
              {SalesJoin("LEFT SEMI", one_region), 10'000},
              {SalesJoin("LEFT ANTI", one_region), 90'000},
              {"SELECT * FROM customers c SEMI JOIN sales s ON s.customer = c.id", 1'000}});
}

TEST_F(JoinRowsTest, SubqueriesBecomeSemiAndAntiJoins) {
  const std::string in = " IN (SELECT DISTINCT id FROM customers WHERE region = 1)";
  const std::string exists =
      " EXISTS (SELECT 1 FROM customers c WHERE c.id = customer AND region = 1 LIMIT 1)";
  const std::string sales = "SELECT * FROM sales WHERE ";
  ExpectRows({{sales + "customer" + in, 10'000},
              {sales + "customer NOT" + in, 90'000},
              {sales + exists, 10'000},
              {sales + "amount <= 50 AND NOT" + exists, 45'000},
              {sales + "EXISTS (SELECT * FROM regions)", 100'000},
              {"SELECT * FROM customers WHERE id NOT IN (SELECT coupon FROM sales)", 1}});
  const auto grouped = source.Explain(
      sales + "EXISTS (SELECT 1 FROM customers c WHERE c.id = customer HAVING count(*) > 1)");
  EXPECT_TRUE(grouped.root.reasoning.guess);
}

TEST_F(JoinRowsTest, CommaJoinsAvoidCrossProductsAndFilterTheirScans) {
  const Estimate estimate = source.Explain(
      "SELECT * FROM sales s, regions r, customers c "
      "WHERE r.zone = 'x' AND s.customer = c.id AND c.region = r.id");
  EXPECT_EQ(estimate.root.operation, "Inner join on c.region = r.id");
  EXPECT_EQ(estimate.root.children.at(0).operation, "Inner join on s.customer = c.id");
  EXPECT_EQ(estimate.root.children.at(1).operation, "Filter r.zone = 'x'");
  EXPECT_NEAR(estimate.root.rows, 50'000, 1);
}

TEST_F(JoinRowsTest, DeclaredForeignKeyNeedsNoColumnStatistics) {
  source.tables["sales"].stats.columns.clear();
  source.tables["customers"].stats.columns.erase("id");
  EXPECT_TRUE(source.Explain(SalesJoin("")).root.reasoning.guess);
  source.tables["sales"].schema.foreign_keys = {{{"customer"}, "default", "customers", {"id"}}};
  EXPECT_FALSE(source.Explain(SalesJoin("")).root.reasoning.guess);
  ExpectRows({{SalesJoin(""), 100'000}, {SalesJoin("", "WHERE c.region = 1"), 10'000}});
}

TEST_F(JoinRowsTest, DistinctCountOfZeroIsUnknown) {
  Column("sales", "amount").stats.distinct = 0;
  const auto node = source.Explain("SELECT * FROM sales JOIN customers ON amount = region").root;
  EXPECT_TRUE(node.reasoning.guess);
  EXPECT_NEAR(node.rows, 1e7, 1);
}

}  // namespace
}  // namespace statstore::estimator
