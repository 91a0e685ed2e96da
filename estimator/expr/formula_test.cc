#include "estimator/expr/formula.h"

#include <gtest/gtest.h>

#include "common/calendar.h"
#include "estimator/plan/parser.h"

namespace statstore::estimator {
namespace {

std::string Computed(const std::string& sql, Dialect dialect = Dialect::kDefault) {
  const auto formula = Formula::Of(ParseSelectItem(sql, dialect).expr);
  if (!formula) return "unknown";
  const Datum& result = (*formula)({});
  return result.is_null() ? "NULL" : result.ToText();
}

// tests/spark/test_functions.py compares those that Spark has with Spark.
TEST(FormulaTest, ComputesTrinosFunctions) {
  for (const auto& [sql, result] : std::vector<std::pair<std::string, std::string>>{
           {"7 / 2", "3"},
           {"strpos('héllo', 'l')", "3"},
           {"date_add('month', 1, DATE '2024-01-31')", "2024-02-29"},
           {"date_diff('week', DATE '2024-01-01', DATE '2024-01-21')", "2"},
           {"day_of_week(DATE '2024-03-03')", "7"},
           {"extract(dow FROM DATE '2024-03-03')", "7"},
           {"week(DATE '2021-01-03')", "53"},
           {"date_format(TIMESTAMP '2024-03-05 06:07:08', '%Y/%m %H:%i')", "2024/03 06:07"},
           {"date_parse('05.03.2024', '%d.%m.%Y')", "2024-03-05 00:00:00"},
           {"regexp_extract('a12b', '[a-z](\\d+)')", "a12"}}) {
    EXPECT_EQ(Computed(sql, Dialect::kTrino), result) << sql;
  }
}

TEST(FormulaTest, GivesUpOnWhatItDoesNotKnow) {
  for (const char* sql :
       {"mine(1)", "rand()", "date_trunc('decade', DATE '2024-01-01')",
        "date_format(DATE '2024-01-01', 'EEEE')", "'a' RLIKE '(?<=b)a'", "(SELECT 1)"}) {
    EXPECT_EQ(Computed(sql), "unknown") << sql;
  }
}

TEST(FormulaTest, SurvivesExtremeArguments) {
  for (const char* sql :
       {"CAST(1e300 AS date)", "CAST(1e300 AS bigint)", "1 % 0",
        "add_months(DATE '2024-01-01', 1e30)", "date_add(DATE '2024-01-01', 2000000000)",
        "year(1e18)", "round(1, 1e9)", "width_bucket(1, 1, 1, 5)"}) {
    EXPECT_NE(Computed(sql), "unknown") << sql;
  }
  EXPECT_EQ(Computed("length(lpad('a', 2000000000, 'b'))"), "4096");
  EXPECT_EQ(Computed("substr('abc', -2000000000, 2000000000)"), "abc");
}

TEST(FormulaTest, FoldsWhatReadsNoColumn) {
  const int64_t before = NowSeconds() / kSecondsPerDay;
  const Expr folded = FoldConstants(ParseSelectItem("day >= current_date - INTERVAL 7 DAY").expr);
  EXPECT_EQ(folded.args.at(1).value.kind, ValueKind::kDate);
  EXPECT_NEAR(static_cast<double>(folded.args.at(1).value.number), static_cast<double>(before - 7),
              1);
}

}  // namespace
}  // namespace statstore::estimator
