// SQL whose meaning is easy to get wrong: a promise about it is right, or is not made.
#include "estimator/test_source.h"

namespace statstore::estimator {
namespace {

using testing::HasSubstr;

class PromisesTest : public testing::Test {
 protected:
  PromisesTest() {
    auto& table = source.Add("t", 3, {});
    table.stats.exact = true;
    table.schema.columns = {{"k", "string"},           {"i", "int"},
                            {"big", "bigint"},         {"d", "double"},
                            {"wide", "decimal(38,0)"}, {"fine", "decimal(38,20)"},
                            {"padded", "char(3)"},     {"folded", "string", false, true}};
  }

  // Whether each `a` is proved to join at most one `b`.
  bool JoinsOne(const std::string& a, const std::string& b) {
    return source.Keys("SELECT a FROM (SELECT DISTINCT " + a +
                       " a FROM t) l JOIN (SELECT DISTINCT " + b + " b FROM t) r ON a = b") ==
           "proved a";
  }

  static Value Constant(const std::string& sql) { return ParseSelectItem(sql).expr.value; }

  TestSource source;
};

TEST_F(PromisesTest, AKeySurvivesAJoinOnlyIfTheComparisonKeepsValuesApart) {
  for (const auto& [a, b] : {std::pair{"i", "big"},
                             {"i + 1", "year(k)"},
                             {"k", "lower(k)"},
                             {"wide", "i"},
                             {"i", "CASE WHEN d > 0 THEN i ELSE NULL END"}}) {
    EXPECT_TRUE(JoinsOne(a, b)) << a << " = " << b;
  }
  for (const auto& [a, b] : {std::pair{"i", "k"},
                             {"i + 1", "k"},
                             {"d", "big"},
                             {"wide", "fine"},
                             {"padded", "k"},
                             {"folded", "k"},
                             {"lower(folded)", "k"},
                             {"i / 2", "big"},
                             {"coalesce(i, k)", "k"}}) {
    EXPECT_FALSE(JoinsOne(a, b)) << a << " = " << b;
  }
}

TEST_F(PromisesTest, AnAggregateHasTheTypeOfItsArgument) {
  const std::string join =
      "SELECT i FROM (SELECT DISTINCT k FROM t) l JOIN (SELECT max(i) i FROM t) g ON l.k = g.i";
  EXPECT_EQ(source.Keys(join), "");
  EXPECT_EQ(source.Explain(join).upper_bound, 3);
}

TEST_F(PromisesTest, LiteralsAreReadAsSparkReadsThem) {
  EXPECT_EQ(Constant(R"('\u00e9\uD83D\uDE00\141\b\Z\q\%')").text, "é😀a\b\x1aq\\%");
  EXPECT_EQ(Constant(R"(r'a\')").text, "a\\");
  EXPECT_EQ(Constant("1 /* a /* nested */ + 1 -- */\n").text, "1");
  for (const char* sql : {"1e-1", "0.1D", "1d"})
    EXPECT_EQ(Constant(sql).kind, ValueKind::kFloating);
  EXPECT_EQ(Constant("0.1BD").kind, ValueKind::kDecimal);
}

TEST_F(PromisesTest, PartitionsArePrunedWhereEnginesAgree) {
  auto& table = source.Add("parts", 4, {});
  table.schema.columns = {{"y", "smallint"}, {"m", "tinyint"}, {"ms", "bigint"}};
  table.schema.partition_key_count = 3;
  table.partitions = {{"2024", "1", "1700000000000"}, {"2024", "100", "1600000000000"}};
  table.stats.exact = true;
  const auto bound = [&](const std::string& condition) {
    return source.Explain("SELECT * FROM parts WHERE " + condition).upper_bound;
  };
  for (const char* condition : {"y * 100 + m = 202401", "concat(y, '-', m) = '2024-1'",
                                "ms >= 1700000000L * 1000", "ms = '1700000000000'"}) {
    EXPECT_EQ(bound(condition), 2) << condition;
  }
  for (const char* wraps : {"m * m < 0", "ms > 1700000000 * 1000"}) EXPECT_EQ(bound(wraps), 4);
}

TEST_F(PromisesTest, WhatIsNotUnderstoodLeavesAnEstimateAndANote) {
  for (const auto& [sql, cause] :
       {std::pair{"SELECT my_sum(i) FROM t WHERE false", "my_sum"},
        {"SELECT k FROM t INTERSECT SELECT i FROM t", "another type"},
        {"SELECT big i FROM t QUALIFY rank() OVER (ORDER BY i) = 1", "QUALIFY"},
        {"SELECT mine.lower(k) FROM t", "mine.lower"},
        {"SELECT k FROM t WHERE k = 'it''s'", "doubled quote"},
        {"SELECT k FROM t WHERE k = '${name}'", "variable"},
        {"SELECT k FROM t WHERE k = '\\0'", "escape"},
        {"SELECT k FROM t -- \\\nWHERE false", "backslash"},
        {"SELECT a.k FROM t a, t b RIGHT JOIN t c ON b.i = c.i", "comma"},
        {"SELECT big i FROM t GROUP BY i, big HAVING i = 1", "HAVING"}}) {
    const Estimate estimate = source.Explain(sql);
    EXPECT_FALSE(estimate.upper_bound || estimate.root.upper_bound) << sql;
    EXPECT_THAT(estimate.warnings, testing::Contains(HasSubstr(cause)));
  }
  EXPECT_EQ(source.Keys("SELECT DISTINCT my_rows(k) x FROM t"), "likely x?");
  EXPECT_EQ(source.Explain("SELECT k FROM t WHERE my_test(k)").upper_bound, 3);
  EXPECT_EQ(source.Explain("SELECT regr_count(i, i) FROM t WHERE false").upper_bound, 1);
}

}  // namespace
}  // namespace statstore::estimator
