#include <rapidcheck.h>

#include <set>

#include "estimator/test_source.h"

namespace statstore::estimator {
namespace {

using EstimatorTest = WarehouseTest;

TEST_F(EstimatorTest, CountsGroupsUnionsAndLimits) {
  ExpectRows({{"SELECT count(*) FROM sales WHERE false", 1},
              {"SELECT status, my_udaf(id) FROM sales GROUP BY status", 4},
              {"SELECT amount IN (SELECT id FROM regions) FROM sales GROUP BY 1", 2},
              {"SELECT DISTINCT coupon FROM sales", 51},
              {"SELECT DISTINCT amount, status FROM sales", 400},
              {"SELECT DISTINCT id, status FROM sales", 100'000},
              {"SELECT amount FROM sales GROUP BY amount HAVING amount <= 10", 10},
              {"SELECT amount, count(*) n FROM sales GROUP BY amount HAVING n > 5", 33.33},
              {"SELECT year(day) AS y, count(*) FROM sales GROUP BY y ORDER BY count(*)", 3},
              {"SELECT DISTINCT c.id, name FROM sales JOIN customers c ON customer = c.id", 1'000},
              {"SELECT id FROM customers UNION ALL SELECT id FROM regions", 1'010},
              {"SELECT id FROM customers UNION SELECT id FROM regions", 1'000},
              {"SELECT 'a' FROM regions UNION SELECT 'b' FROM regions", 2},
              {"SELECT * FROM regions LIMIT 0", 0},
              {"SELECT * FROM regions LIMIT 5 OFFSET 7", 3},
              {"SELECT * FROM (SELECT * FROM sales LIMIT 100) s WHERE amount <= 50", 50}});
}

TEST_F(EstimatorTest, BoundsOnlyWhatTheStructureGuarantees) {
  const std::vector<std::pair<std::string, std::optional<double>>> cases = {
      {"SELECT * FROM regions WHERE id = 1", std::nullopt},
      {"SELECT * FROM regions LIMIT 50", 50},
      {"SELECT max(id) FROM sales UNION ALL SELECT 1", 2},
      {"SELECT * FROM (SELECT * FROM sales LIMIT 5) s, regions", std::nullopt},
      {"SELECT * FROM (SELECT 1 a) x FULL JOIN (SELECT 2 b) y ON a = b", 2}};
  for (const auto& [sql, bound] : cases) EXPECT_EQ(source.Explain(sql).upper_bound, bound) << sql;
}

TEST_F(EstimatorTest, RendersATree) {
  EXPECT_EQ(RenderEstimate(source.Explain("SELECT * FROM customers c WHERE region = 1")),
            "Filter region = 1  [100 rows]\n"
            "  | rule: input rows x selectivity, with columns taken as independent\n"
            "  | customers.region: 10 distinct, range 1 to 10 (test)\n"
            "  | selectivity 0.1\n"
            "  Scan default.customers as c  [1,000 rows]\n"
            "    | rule: the stored row count\n"
            "    | 1,000 rows (test)\n");
}

using SmallRow = std::vector<std::optional<int>>;

int Pick(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

// Adds a table of two columns with exact statistics, and returns its rows.
std::vector<SmallRow> AddRandomTable(TestSource& source, const std::string& name,
                                     const std::array<std::string, 2>& columns) {
  std::vector<SmallRow> rows(Pick(0, 4));
  std::vector<std::pair<std::string, ColumnStats>> described;
  for (const std::string& column : columns) {
    std::set<int> values;
    ColumnStats stats{.kind = ValueKind::kInteger, .nulls = 0};
    for (SmallRow& row : rows) {
      const int value = Pick(0, 5);
      row.push_back(value > 0 ? std::optional(value) : std::nullopt);
      if (value > 0) values.insert(value);
      if (value == 0) ++*stats.nulls;
    }
    if (!values.empty()) {
      stats = Integers(*values.begin(), *values.rbegin(), std::ssize(values), *stats.nulls);
    }
    described.emplace_back(column, stats);
  }
  for (auto& [column, known] : source.Add(name, std::ssize(rows), described).stats.columns) {
    known.distinct_excludes_null = true;
  }
  return rows;
}

// The rows (a, b, c, d) of `l JOIN r ON a = c`.
std::vector<SmallRow> JoinByBruteForce(const std::vector<SmallRow>& left,
                                       const std::vector<SmallRow>& right, JoinType type) {
  const auto match = [](const SmallRow& l, const SmallRow& r) { return l[0] && l[0] == r[0]; };
  std::vector<SmallRow> joined;
  for (const SmallRow& l : left) {
    const size_t before = joined.size();
    for (const SmallRow& r : right) {
      if (match(l, r)) joined.push_back({l[0], l[1], r[0], r[1]});
    }
    if (PadsRight(type) && joined.size() == before) joined.push_back({l[0], l[1], {}, {}});
  }
  for (const SmallRow& r : right) {
    if (PadsLeft(type) &&
        std::ranges::none_of(left, [&](const SmallRow& l) { return match(l, r); })) {
      joined.push_back({{}, {}, r[0], r[1]});
    }
  }
  return joined;
}

TEST_F(EstimatorTest, KeysHoldInTheJoinedRowsWhateverTheColumnOrder) {
  EXPECT_TRUE(rc::check([&] {
    const auto left = AddRandomTable(source, "l", {"a", "b"});
    const auto right = AddRandomTable(source, "r", {"c", "d"});
    const int type = Pick(0, 3);
    const std::string from = fmt::format(" FROM l {} JOIN r ON a = c",
                                         std::array{"INNER", "LEFT", "RIGHT", "FULL"}[type]);
    const auto keys = FindUniqueKeys(*ParseQuery("SELECT a, b, c, d" + from), source).keys;
    std::set<std::vector<std::string>> forwards;
    for (const UniqueKey& key : keys) {
      forwards.insert(key.columns);
      std::set<SmallRow> seen;
      for (const SmallRow& row : JoinByBruteForce(left, right, static_cast<JoinType>(type))) {
        SmallRow values;
        for (const std::string& column : key.columns) values.push_back(row[column[0] - 'a']);
        const bool has_null = std::ranges::count(values, std::optional<int>()) > 0;
        const bool allowed = has_null ? key.nullable : seen.insert(values).second;
        RC_ASSERT(allowed);
      }
    }
    std::set<std::vector<std::string>> backwards;
    for (const UniqueKey& key :
         FindUniqueKeys(*ParseQuery("SELECT d, c, b, a" + from), source).keys) {
      backwards.emplace(key.columns.rbegin(), key.columns.rend());
    }
    RC_ASSERT(forwards == backwards);
  }));
}

TEST_F(EstimatorTest, JoinTypesStayInOrder) {
  EXPECT_TRUE(rc::check([&] {
    const auto left = static_cast<double>(AddRandomTable(source, "l", {"a", "b"}).size());
    const auto right = static_cast<double>(AddRandomTable(source, "r", {"c", "d"}).size());
    const std::string on = std::array{"a = c", "a = c AND b = d", "a = c AND d > 2",
                                      "a = c AND b > 2", "a < c"}[Pick(0, 4)];
    const auto rows = [&](const std::string& type, Model model = Model::kDefault) {
      return source.Rows(fmt::format("SELECT * FROM l {} JOIN r ON {}", type, on), model);
    };
    RC_ASSERT(rows("LEFT") >= left);
    RC_ASSERT(rows("RIGHT") >= right);
    RC_ASSERT(rows("FULL") >= std::max(left, right));
    RC_ASSERT(rows("INNER") <= std::max(1.0, left * right) + 1e-9);
    RC_ASSERT(rows("SEMI") <= std::max(1.0, left));
    RC_ASSERT(rows("ANTI") <= std::max(1.0, left));
    for (const char* type : {"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"}) {
      for (const Model model : {Model::kDefault, Model::kHive}) {
        RC_ASSERT(std::isfinite(rows(type, model)) && rows(type, model) >= 0);
      }
    }
  }));
}

TEST_F(EstimatorTest, GroupByTakesAnOutputsNameBeforeAnOuterColumn) {
  ExpectRows(
      {{"SELECT * FROM regions WHERE EXISTS (SELECT region AS zone FROM customers GROUP BY zone)",
        10}});
}

}  // namespace
}  // namespace statstore::estimator
