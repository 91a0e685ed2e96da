#include <thread>

#include "estimator/test_source.h"

namespace statstore::estimator {
namespace {

using SqlTest = WarehouseTest;

std::string Repeated(const std::string& piece, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += fmt::format(fmt::runtime(piece), i, i + 1);
  return text;
}

TEST_F(SqlTest, AcceptsHiveAndSparkHabits) {
  const std::string long_name(100, 'x');
  source.Add("2020_log", 100,
             {{"user", Strings(10)},
              {"year", Integers(1, 4, 4)},
              {"a b", Strings(5)},
              {"order", Strings(2)},
              {long_name, Strings(20)}});
  ExpectRows(
      {{"SELECT `ID` FROM `Default`.`SALES` s WHERE S.`Amount` == 1L;", 1'000},
       {"select * from spark_catalog.default.sales where default.sales.status = \"it's\"", 25'000},
       {"SELECT s.\"id\" AS \"k\" FROM \"sales\" s WHERE status = 'it\\'s' -- ;'", 25'000},
       {"SELECT /*+ BROADCAST(s) */ CAST(id AS string), CAST(id AS double) FROM sales s", 100'000},
       {"SELECT * FROM sales WHERE CAST(amount AS bigint) <= CAST('10' AS int)", 10'000},
       {"SELECT year year, user FROM 2020_log WHERE year = 1 AND user != 'a'", 22.5},
       {"SELECT * FROM 2020_log l WHERE `a b` = 'x' AND l.order = 'y'", 10},
       {"SELECT * FROM 2020_log WHERE " + long_name + " = 'x'", 5},
       {"SELECT * FROM sales WHERE status NOT RLIKE '^a' SORT BY id", 50'000},
       {"SELECT * FROM sales s INNER JOIN customers c WHERE s.customer = c.id", 100'000},
       {"SELECT * FROM (SELECT id FROM regions) LIMIT 8, 5", 2},
       {"SELECT name.first, name[0], CASE WHEN id = 1 THEN 1 END FROM customers", 1'000},
       {"SELECT rank() OVER (ORDER BY id), sum(id) OVER () FROM regions", 10},
       {"SELECT 1", 1},
       {"SELECT b FROM (VALUES (1, 2), (3, 4)) v(a, b)", 2}});
}

TEST_F(SqlTest, ReadsTheClausesThatPostgresLacks) {
  source.Add("odd", 100, {{"qualify", Strings(10)}, {"div", Strings(5)}, {"minus", Strings(2)}});
  ExpectRows(
      {{"SELECT zone FROM regions GROUP BY zone WITH ROLLUP", 3},
       {"SELECT status, grouping__id FROM sales GROUP BY status, amount WITH CUBE", 505},
       {"SELECT 1 FROM sales GROUP BY status, amount GROUPING SETS ((status), amount, ())", 105},
       {"SELECT 1 FROM sales GROUP BY status, ROLLUP (amount) HAVING amount IS NULL", 4},
       {"SELECT status, count(*) + 1, 7 FROM sales GROUP BY ALL ORDER BY ALL", 4},
       {"SELECT * FROM sales QUALIFY row_number() OVER (PARTITION BY customer) = 1 ORDER BY id",
        1'000},
       {"SELECT id, row_number() OVER (PARTITION BY amount) n FROM sales WINDOW w AS () QUALIFY n "
        "= 1",
        100},
       {"SELECT qualify, div, minus FROM odd qualify WHERE qualify = 'a' AND div IS NOT NULL", 10},
       {"SELECT id FROM customers MINUS SELECT id FROM regions", 990},
       {"SELECT * FROM regions r, customers c LATERAL VIEW OUTER posexplode(array(r.id, c.id)) t "
        "AS p, x",
        20'000},
       {"SELECT x FROM regions CROSS JOIN UNNEST(ARRAY[1, 2, 3, 4]) WITH ORDINALITY AS t (x, n)",
        40},
       {"SELECT id, explode(sequence(1, 5)) AS n FROM regions", 50},
       {"CREATE TABLE t STORED AS orc TBLPROPERTIES ('a' = 'b') AS SELECT * FROM regions", 10},
       {"CREATE TABLE t WITH (format = 'ORC') AS (SELECT * FROM regions) WITH NO DATA", 10},
       {"WITH r AS (SELECT * FROM regions) INSERT INTO t (id, zone) SELECT * FROM r CLUSTER BY id",
        10}});
  EXPECT_EQ(source.Keys("SELECT status, amount FROM sales GROUP BY ROLLUP (status, amount)"),
            "proved status,amount?");
  EXPECT_EQ(source.Keys("SELECT status FROM sales GROUP BY GROUPING SETS (status, status)"), "");
}

TEST_F(SqlTest, ResolvesUsingCtesAndViews) {
  source.AddView(
      "cheap", "SELECT `sales`.`id`, `sales`.`customer` FROM `default`.`sales` WHERE amount <= 10");
  ExpectRows({{"SELECT id, c.id FROM customers c JOIN regions USING (id)", 10},
              {"SELECT id FROM customers FULL JOIN regions USING (id)", 1'000},
              {"SELECT * FROM customers NATURAL JOIN regions", 10},
              {"WITH r(k) AS (SELECT id FROM regions) SELECT * FROM r a, r b WHERE a.k = b.k", 10},
              {"WITH sales AS (SELECT * FROM sales WHERE amount = 1) SELECT * FROM sales", 1'000},
              {"SELECT * FROM cheap JOIN customers c ON cheap.customer = c.id", 10'000}});
  EXPECT_EQ(source.Keys("cheap"), "likely id");
}

TEST_F(SqlTest, NamesWhatIsWrong) {
  source.Add("fresh", std::nullopt, {{"a", {}}});
  source.AddView("loop", "SELECT * FROM loop");
  source.AddView("broken", "SELECT FROM WHERE");
  source.AddView("garbled", "/* Presto View: e30= */");
  ExpectError("SELECT * FROM nope", ErrorCode::kNotFound, "default.nope");
  ExpectError("SELECT * FROM fresh", ErrorCode::kNotFound, "ANALYZE TABLE default.fresh");
  const std::vector<std::pair<std::string, std::string>> invalid = {
      {" ; ", "empty"},
      {"SELECT 'open", "never ends"},
      {std::string("SELECT 1\0 x", 11), "NUL"},
      {"SELECT 1; SELECT 2", "one statement"},
      {"SELECT * FORM sales", "syntax error at or near \"form\""},
      {"SELECT nope FROM sales", "Unknown column nope"},
      {"SELECT id FROM sales ORDER BY nope", "Unknown column nope"},
      {"SELECT (SELECT nope FROM regions) FROM sales", "Unknown column nope"},
      {"SELECT x.* FROM sales", "x.*"},
      {"SELECT c.id FROM sales SEMI JOIN customers c ON customer = c.id", "Unknown column c.id"},
      {"SELECT id FROM sales, customers", "id is ambiguous"},
      {"SELECT id FROM sales GROUP BY amount", "id is neither grouped"},
      {"SELECT id FROM sales GROUP BY 2", "position 2"},
      {"SELECT id FROM sales UNION SELECT * FROM regions", "1 and 2 columns"},
      {"SELECT 1 FROM sales WHERE id IN (SELECT * FROM regions)", "subquery of 2"},
      {"SELECT * FROM sales LIMIT -1", "negative"},
      {"SELECT id FROM sales EXCEPT SELECT * FROM regions", "1 and 2 columns"},
      {"SELECT * FROM sales LATERAL VIEW explode(nope) e", "Unknown column nope"},
      {"SELECT 1 FROM sales GROUP BY CUBE (" + Repeated("id + {}, ", 9) + "id)",
       "256 grouping sets"},
      {"garbled", "Trino's definition of it is damaged"},
      {"loop", "default.loop refers to itself"},
      {"broken", "In view default.broken"}};
  for (const auto& [sql, message] : invalid) ExpectError(sql, ErrorCode::kInvalidInput, message);
  const std::vector<std::pair<std::string, std::string>> unsupported = {
      {"DELETE FROM sales", "Delete"},
      {"WITH RECURSIVE r AS (SELECT 1) SELECT * FROM r", "RECURSIVE"},
      {"CREATE TABLE t (a int)", "Create"},
      {"SELECT 1 + explode(id) FROM sales", "explode inside an expression"},
      {"SELECT * FROM mine(1)", "a function in FROM"}};
  for (const auto& [sql, message] : unsupported) ExpectError(sql, ErrorCode::kUnsupported, message);
}

TEST_F(SqlTest, TakesLargeQueries) {
  ExpectRows({{"SELECT * FROM sales WHERE " + Repeated("id = {1} OR ", 1'000) + "false", 1'000},
              {"SELECT * FROM sales WHERE id IN (" + Repeated("{1}, ", 20'000) + "0)", 20'000},
              {Repeated("SELECT id FROM regions UNION ALL ", 300) + "SELECT 1", 3'001},
              {"SELECT 1 FROM sales" + Repeated(", sales s{}", 400), 1e100},
              {"SELECT 1 FROM regions" + Repeated(" WHERE EXISTS (SELECT 1 FROM regions", 100) +
                   std::string(100, ')'),
               10}});
}

TEST_F(SqlTest, JoinsDoNotMultiplyKeysWithoutBound) {
  source.Add("t", 5, {{"a", Strings(5)}, {"b", Strings(5)}, {"c", Strings(5)}});
  const auto found =
      FindUniqueKeys(*ParseQuery("SELECT * FROM t" + Repeated(", t t{}", 60)), source);
  EXPECT_THAT(found.keys.size(), testing::AllOf(testing::Gt(0), testing::Le(256)));
}

TEST_F(SqlTest, RefusesQueriesBeyondTheLimitsOnAWorkerThread) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"SELECT '" + std::string(1 << 20, 'x') + "'", "bytes"},
      {"SELECT " + std::string(5'000, '(') + "1" + std::string(5'000, ')'), "parentheses"},
      {"SELECT 1 AS " + std::string(800, 'x'), "A name has more"},
      {"SELECT 1" + Repeated("+1", 19'990), "nested"},
      {"SELECT 1" + Repeated("+1", 40'000), "names and operators"},
      {"SELECT " + Repeated("NOT ", 9'000) + "true", "nested"},
      {"SELECT 1" + Repeated(" UNION SELECT 1", 9'000), "nested"},
      {"SELECT 1 FROM sales" + Repeated(", sales", 5'000), "tables"},
      {"WITH c0 AS (SELECT 1)" + Repeated(", c{1} AS (SELECT 1 FROM c{0} a, c{0} b)", 60) +
           " SELECT * FROM c60",
       "operators"},
      {"WITH c0 AS (SELECT 1)" + Repeated(", c{1} AS (SELECT *, * FROM c{0})", 60) +
           " SELECT * FROM c60",
       "columns"}};
  std::jthread([&] {
    for (const auto& [sql, message] : cases) ExpectError(sql, ErrorCode::kInvalidInput, message);
  }).join();
}

TEST_F(SqlTest, RunsOnManyThreadsAtOnce) {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 1; i <= 50; ++i) {
        ExpectRows({{fmt::format("SELECT * FROM sales WHERE id <= {}", i), 1.0 * i}});
      }
    });
  }
}

}  // namespace
}  // namespace statstore::estimator
