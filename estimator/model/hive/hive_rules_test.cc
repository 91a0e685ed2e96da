#include "estimator/test_source.h"
#include "stats/kll_sketch.h"

namespace statstore::estimator {
namespace {

class HiveModelTest : public WarehouseTest {
 protected:
  void ExpectFlaw(const std::string& sql, double hive_rows, double default_rows) {
    ExpectRows({{sql, hive_rows}}, Model::kHive);
    ExpectRows({{sql, default_rows}});
  }

  const std::string sales_where = "SELECT * FROM sales WHERE ";
  const std::string key_join = "SELECT * FROM sales s JOIN customers c ON s.customer = c.id ";
};

TEST_F(HiveModelTest, FollowsHivesFormulas) {
  const std::string self_join = "SELECT * FROM sales a JOIN sales b ON a.amount = b.amount";
  ExpectRows({{sales_where + "amount = 500", 1'000},
              {sales_where + "amount <> 5", 99'000},
              {sales_where + "amount < 11", 33'333},
              {sales_where + "amount IN (1, 2, 3)", 3'000},
              {sales_where + "status LIKE 'a%'", 25'000},
              {sales_where + "coupon IS NOT NULL", 20'000},
              {sales_where + "amount = 1 OR status = 'a'", 25'750},
              {key_join, 100'000},
              {key_join + "WHERE c.region = 1", 10'000},
              {self_join, 1e8},
              {self_join + " AND a.status = b.status", 1e8},
              {"SELECT * FROM sales SEMI JOIN regions r ON amount = r.id", 1'000},
              {"SELECT * FROM sales ANTI JOIN regions r ON amount = r.id", 99'000},
              {"SELECT DISTINCT amount, status FROM sales WHERE id = 1", 400},
              {"SELECT * FROM sales LIMIT 10 OFFSET 5", 15}},
             Model::kHive);
}

TEST_F(HiveModelTest, RangeRuleFindsFalseKeys) {
  source.Add("t", 3, {{"a", Integers(1, 3, 2)}, {"f", {ValueKind::kFloating, 0.5, 2.5, 0, 2}}});
  EXPECT_EQ(source.Keys("t", Model::kHive), "likely a; likely f");
  EXPECT_EQ(source.Keys("t"), "");
}

TEST_F(HiveModelTest, NdvRuleErrsBothWays) {
  source.Add("t", 1'000, {{"gaps", Integers(1, 5'000, 980)}, {"repeats", Integers(1, 990, 1'010)}});
  Column("t", "gaps").distinct_error = 0.03;
  EXPECT_EQ(source.Keys("t", Model::kHive), "likely repeats");
  EXPECT_EQ(source.Keys("t"), "likely gaps");
}

TEST_F(HiveModelTest, LargestPartitionHidesAKey) {
  source.Add("t", 1'000, {{"a", Strings(1'000)}}).stats.columns["a"].largest_partition_distinct =
      100;
  EXPECT_EQ(source.Keys("t", Model::kHive), "");
  EXPECT_EQ(source.Keys("t"), "likely a");
}

TEST_F(HiveModelTest, NeitherModelMixesUpPositions) {
  for (const Model model : {Model::kHive, Model::kDefault}) {
    EXPECT_EQ(source.Keys("SELECT region, region AS r, id FROM customers", model), "likely id");
    EXPECT_EQ(source.Keys("SELECT count(*), name FROM customers GROUP BY name", model),
              "proved name?");
  }
}

TEST_F(HiveModelTest, MissesCompositeKeysAndSeesThroughFunctions) {
  ExpectFlaw(
      "SELECT * FROM sales s JOIN (SELECT DISTINCT amount, status FROM sales) d "
      "ON s.amount = d.amount AND s.status = d.status",
      400'000, 100'000);
  const std::string sql = "SELECT * FROM sales s JOIN customers c ON s.customer = abs(c.id)";
  EXPECT_THAT(source.Explain(sql, Model::kHive).root.reasoning.rule,
              testing::HasSubstr("key join"));
  EXPECT_THAT(source.Explain(sql).root.reasoning.rule, testing::HasSubstr("NDV formula"));
}

TEST_F(HiveModelTest, LosesFiltersInASnowflake) {
  ExpectFlaw(
      "SELECT * FROM customers c JOIN regions r ON c.region = r.id "
      "JOIN sales s ON s.customer = c.id WHERE r.zone = 'x'",
      100'000, 50'000);
}

TEST_F(HiveModelTest, ShrinksALeftJoin) {
  ExpectFlaw("SELECT * FROM sales s LEFT JOIN customers c ON s.customer = c.id AND c.region = 1",
             10'000, 100'000);
}

TEST_F(HiveModelTest, IgnoresNullsRangesAndSkew) {
  ExpectFlaw("SELECT * FROM sales s JOIN customers c ON s.coupon = c.id", 100'000, 20'000);
  Column("sales", "customer").stats = Integers(2'001, 3'000, 1'000);
  ExpectFlaw(key_join, 100'000, 1);
  Column("sales", "customer").stats = Integers(501, 1'500, 1'000);
  ExpectFlaw(key_join, 100'000, 50'000);
  Column("sales", "amount").stats.histogram = {50'000, {{1, 1, 1}, {1, 100, 99}}};
  ExpectFlaw("SELECT * FROM sales a JOIN sales b ON a.amount = b.amount", 1e8, 2.525e9);
}

TEST_F(HiveModelTest, TakesFullAndInequalityJoinsAsCrossProducts) {
  ExpectFlaw("SELECT * FROM sales s FULL JOIN customers c ON s.customer = c.id", 1e8, 100'000);
  ExpectFlaw("SELECT * FROM customers c JOIN regions r ON c.region < r.id", 10'000, 3'333);
}

TEST_F(HiveModelTest, MisreadsOrNotNullAndBetween) {
  ExpectFlaw(sales_where + "id = 1 OR id = 2", 0, 2);
  ExpectFlaw(sales_where + "NOT amount <= 90", 99'000, 10'000);
  ExpectFlaw(sales_where + "coupon IS NULL", 2'000, 80'000);
  ExpectFlaw(sales_where + "amount BETWEEN 1 AND 50", 1'000, 50'000);
}

TEST_F(HiveModelTest, MisusesTheHistogram) {
  const auto add_sequence = [&](int64_t first) {
    KllSketch sketch;
    for (int64_t i = 0; i < 100; ++i) sketch.Add(static_cast<float>(first + i));
    ColumnStats stats = Integers(first, first + 99, 100);
    stats.kll_sketch = sketch.Serialize();
    source.Add("t", 100, {{"a", stats}});
  };
  add_sequence(1);
  ExpectFlaw("SELECT * FROM t WHERE a < 11", 10, 10);
  ExpectFlaw("SELECT * FROM t WHERE 11 > a", 89, 10);
  add_sequence(10'000'000'000);
  ExpectFlaw("SELECT * FROM t WHERE a < 10000000010", 0, 10);
}

TEST_F(HiveModelTest, DeclaredForeignKeyCarriesNoPenalty) {
  source.tables["sales"].schema.foreign_keys = {
      {{"customer"}, "default", "customers", {"id"}, true}};
  ExpectRows({{key_join, 100'000}, {key_join + "AND s.amount < c.region", 50'000}}, Model::kHive);
  EXPECT_THAT(source.Explain(key_join, Model::kHive).root.reasoning.rule,
              testing::HasSubstr("declared foreign key"));
}

}  // namespace
}  // namespace statstore::estimator
