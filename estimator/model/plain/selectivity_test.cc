#include "common/calendar.h"
#include "estimator/test_source.h"
#include "stats/kll_sketch.h"

namespace statstore::estimator {
namespace {

class SelectivityTest : public WarehouseTest {
 protected:
  void ExpectSales(std::vector<RowsCase> cases) {
    for (RowsCase& one : cases) one.sql = "SELECT * FROM sales WHERE " + one.sql;
    ExpectRows(cases);
  }
};

TEST_F(SelectivityTest, ComparesAColumnWithLiterals) {
  ExpectSales({{"amount = 5", 1'000},
               {"amount = '5'", 1'000},
               {"amount = 500", 1},
               {"amount = 5.5", 1},
               {"amount <> 5", 99'000},
               {"amount < 11", 10'000},
               {"11 > amount", 10'000},
               {"amount <= 10.5", 10'000},
               {"amount > -5", 100'000},
               {"amount > 2 * 5 + 80", 10'000},
               {"amount BETWEEN 11 AND 30", 20'000},
               {"amount NOT BETWEEN 11 AND 30", 80'000},
               {"amount IN (1, 2, 2, 500)", 2'000},
               {"status = 'paid'", 25'000},
               {"status LIKE 'paid'", 25'000},
               {"status LIKE '%'", 100'000},
               {"status NOT IN ('a', 'b', 'c')", 25'000},
               {"1 = 0", 0},
               {"1 = 1", 100'000}});
}

TEST_F(SelectivityTest, CombinesConditionsOnOneColumnExactlyAndOthersIndependently) {
  ExpectSales({{"amount > 10 AND amount <= 20", 10'000},
               {"amount > 20 AND amount < 10", 1},
               {"amount < 11 OR amount < 21", 20'000},
               {"status = 'a' AND status = 'b'", 1},
               {"amount <= 10 AND status = 'a'", 2'500},
               {"amount <= 10 OR status = 'a'", 32'500},
               {"NOT (amount <= 10 OR status = 'a')", 67'500},
               {"amount = customer", 100},
               {"id = 7 AND amount = 3", 1}});
}

TEST_F(SelectivityTest, FollowsThreeValuedLogic) {
  ExpectSales({{"coupon IS NULL", 80'000},
               {"coupon IS NOT NULL", 20'000},
               {"coupon = 1", 400},
               {"NOT coupon = 1", 19'600},
               {"coupon IS DISTINCT FROM 1", 99'600},
               {"(coupon = 1) IS NOT TRUE", 99'600},
               {"coupon <=> NULL", 80'000},
               {"coupon = 1 OR coupon IS NULL", 80'400},
               {"coupon IS NULL OR coupon = 1", 80'400},
               {"coupon IS NULL AND coupon = 1", 1},
               {"coupon = NULL", 1},
               {"coupon NOT IN (1, NULL)", 1}});
}

TEST_F(SelectivityTest, ReadsDatesInEveryForm) {
  ExpectSales({{"day < DATE '2020-01-11'", 1'000},
               {"day < '2020-01-11'", 1'000},
               {"day < CAST('2020-01-11' AS date)", 1'000},
               {"day < TIMESTAMP '2020-01-10 12:00:00'", 1'000},
               {"day < date_add('2020-01-01', 10)", 1'000},
               {"day < DATE '2020-01-21' - INTERVAL 10 DAYS", 1'000},
               {"day < DATE '2020-01-21' - INTERVAL '10' DAY (3)", 1'000},
               {"day < DATE '2020-01-01' + INTERVAL '1' MONTH", 3'100},
               {"year(day) = 2021", 33'333},
               {"EXTRACT(month FROM day) = 2", 8'333}});
}

TEST_F(SelectivityTest, UsesBooleanCounts) {
  source.Add("t", 100,
             {{"b", {.kind = ValueKind::kBoolean, .nulls = 10, .trues = 20, .falses = 70}}});
  ExpectRows({{"SELECT * FROM t WHERE b", 20},
              {"SELECT * FROM t WHERE NOT b", 70},
              {"SELECT * FROM t WHERE b = false", 70},
              {"SELECT * FROM t WHERE b IS NOT TRUE", 80}});
}

TEST_F(SelectivityTest, UsesSparksHistogram) {
  Column("sales", "amount").stats.histogram = {25'000,
                                               {{1, 1, 1}, {1, 1, 1}, {1, 10, 9}, {10, 100, 90}}};
  ExpectSales({{"amount = 1", 50'000},
               {"amount <= 10", 75'000},
               {"amount > 55", 12'500},
               {"amount = 70", 505}});
}

TEST_F(SelectivityTest, UsesAKllSketchOfDatesInSeconds) {
  KllSketch sketch;
  for (int64_t i = 0; i < 100; ++i) {
    sketch.Add(static_cast<float>((i < 90 ? 18'262 + i : 19'162 + i) * kSecondsPerDay));
  }
  Column("sales", "day").stats.kll_sketch = sketch.Serialize();
  ExpectSales({{"day < '2020-03-31'", 90'000}});
}

TEST_F(SelectivityTest, LabelsWhatItCannotEvaluate) {
  source.tables["sales"].stats.columns.erase("amount");
  Column("sales", "status").stats.distinct = 0;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"my_udf(id)", "cannot evaluate my_udf(id)"},
      {"status LIKE 'a%'", "cannot evaluate status LIKE 'a%'"},
      {"id < customer", "cannot evaluate id < customer"},
      {"id > (SELECT avg(id) FROM regions)", "cannot evaluate id > (subquery)"},
      {"amount = 1", "no distinct count for sales.amount"},
      {"amount > 1", "no range for sales.amount"},
      {"amount IS NULL", "no null count for sales.amount"},
      {"status = 'a'", "no distinct count for sales.status"}};
  for (const auto& [condition, label] : cases) {
    const EstimateNode node = source.Explain("SELECT * FROM sales WHERE " + condition).root;
    EXPECT_TRUE(node.reasoning.guess) << condition;
    EXPECT_THAT(RenderEstimate({node}), testing::HasSubstr(label));
    EXPECT_GT(node.rows, 0);
    EXPECT_LT(node.rows, 100'000);
  }
  EXPECT_FALSE(source.Explain("SELECT * FROM sales WHERE id < 5").root.reasoning.guess);
}

TEST_F(SelectivityTest, BoundsOfSomePartitionsRuleNothingOut) {
  Column("sales", "amount").complete = false;
  ExpectSales({{"amount = 500", 1'000}, {"amount > 500", 1'000}});
}

}  // namespace
}  // namespace statstore::estimator
