#include "estimator/test_source.h"

namespace statstore::estimator {
namespace {

using KeysTest = WarehouseTest;

TEST_F(KeysTest, JudgesOneColumnFromItsStatistics) {
  struct Case {
    int64_t rows;
    ScanStats::Column column;
    std::string keys;
  };
  const std::vector<Case> cases = {
      {1'000, {Strings(1'000)}, "likely a"},
      {1'000, {Strings(1'040)}, "likely a"},
      {1'000, {Strings(990)}, ""},
      {1'000, {.stats = Strings(960), .distinct_error = 0.05}, "likely a"},
      {1'000, {.stats = Strings(900), .distinct_error = 0.05}, ""},
      {1'000, {Integers(0, 999, 950)}, "likely a"},
      {1'000, {.stats = Integers(0, 999, 880), .distinct_error = 0.05}, "likely a"},
      {1'000, {.stats = Integers(0, 999, 999), .distinct_error = 0}, ""},
      {1'000, {Integers(0, 999, 800)}, ""},
      {1'000, {Integers(0, 999, 0)}, ""},
      {1'000, {Integers(0, 999, 950, 10)}, ""},
      {1'000, {Integers(0, 989, 1'020)}, ""},
      {1'000, {.stats = Strings(1'000), .complete = false}, ""},
      {1'000, {Strings(700, 300)}, "likely a?"},
      {3, {Integers(1, 3, 2)}, ""},
      {3, {Strings(2, 1)}, ""},  // Trino's count of 'x', 'x' and NULL.
      {3, {.stats = Strings(2, 1), .distinct_excludes_null = true}, "likely a?"},
      {3, {Integers(INT64_MIN, INT64_MAX, 3)}, "likely a"},
      {0, {Strings(0)}, ""}};
  for (const Case& one : cases) {
    source.Add("t", one.rows, {{"a", one.column.stats}}).stats.columns["a"] = one.column;
    EXPECT_EQ(source.Keys("t"), one.keys) << "case " << &one - cases.data();
  }
}

TEST_F(KeysTest, CarriesKeysThroughOperators) {
  const std::string on = " JOIN customers c ON s.customer = c.id";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"default.Customers;", "likely id"},
      {"SELECT name, id AS k FROM customers WHERE region = 1 ORDER BY name LIMIT 5", "likely k"},
      {"SELECT id AS a, id AS b FROM customers", "likely a; likely b"},
      {"SELECT name, id % 2 FROM customers", ""},
      {"SELECT * FROM sales s" + on, "likely s.id"},
      {"SELECT c.id, amount FROM sales s" + on, ""},
      {"SELECT s.id, name FROM sales s LEFT" + on, "likely id"},
      {"SELECT s.id AS a, c.id AS b FROM sales s FULL" + on, "likely a,b?"},
      {"SELECT * FROM sales s LEFT SEMI" + on, "likely id"},
      {"SELECT c.id AS a, r.id AS b FROM customers c, regions r", "likely a,b"},
      {"SELECT c.id FROM customers c, (SELECT max(id) FROM sales) m", "likely id"},
      {"SELECT count(*), status, coupon FROM sales GROUP BY 2, coupon", "proved status,coupon?"},
      {"SELECT status FROM sales GROUP BY status, amount", ""},
      {"SELECT id, name FROM customers GROUP BY id, name", "likely id; proved id,name?"},
      {"SELECT DISTINCT region FROM customers", "proved region?"},
      {"SELECT count(*) FROM sales", "proved"},
      {"SELECT id FROM customers UNION ALL SELECT id FROM regions", ""},
      {"SELECT id FROM customers UNION SELECT coupon FROM sales", "proved id?"},
      {"SELECT * FROM (SELECT DISTINCT status, amount FROM sales) WHERE status = 'a'",
       "proved amount?"}};
  for (const auto& [sql, keys] : cases) EXPECT_EQ(source.Keys(sql), keys) << sql;
}

TEST_F(KeysTest, ReportsDeclaredKeysWithoutStatistics) {
  auto& table = source.Add("t", std::nullopt, {{"a", {}}, {"b", {}}, {"c", {}}});
  table.stats.columns.clear();
  EXPECT_THAT([&] { source.Keys("t"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("ANALYZE TABLE default.t")));
  table.schema.declared_keys = {{{"a", "b"}, true, true}, {{"c"}, false, true}};
  EXPECT_EQ(source.Keys("t"), "declared c?; declared a,b");
  EXPECT_EQ(source.Keys("SELECT b AS y, a AS x FROM t"), "declared y,x");
  EXPECT_EQ(source.Keys("SELECT a FROM t GROUP BY a"), "proved a?");
  EXPECT_EQ(source.Keys("t", Model::kHive), "declared a,b");
}

TEST_F(KeysTest, NotesWhatMayHideAKey) {
  source.tables["customers"].stats.columns.erase("region");
  Column("customers", "name").stats.distinct = 990;
  EXPECT_THAT(FindUniqueKeys(*ParseQuery("customers"), source).notes,
              testing::UnorderedElementsAre(testing::HasSubstr("no statistics for region"),
                                            testing::HasSubstr("customers.name is nearly unique")));
}

TEST_F(KeysTest, InfersNothingFromAScaledRowCount) {
  source.tables["customers"].stats.rows_complete = false;
  EXPECT_EQ(source.Keys("customers"), "");
}

}  // namespace
}  // namespace statstore::estimator
