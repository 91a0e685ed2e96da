#include "estimator/model/synopsis/folder.h"

#include <random>

#include "estimator/model/synopsis/reconcile.h"
#include "estimator/model/synopsis/test_tables.h"

namespace statstore::estimator {
namespace {

class FolderTest : public TinyTables {
 protected:
  struct RandomJoin {
    std::string sql = "SELECT * FROM t0, t1, t2, t3 WHERE true";
    double rows = 0;
  };

  // Four tables with skewed keys and NULLs. Each is joined to an earlier one, on one column or two.
  RandomJoin MakeRandomJoin(std::mt19937& random, bool samples) {
    constexpr size_t kRows = 12;
    std::array<std::array<Numbers, 3>, 4> values;
    RandomJoin join;
    std::vector<std::function<bool(const std::array<size_t, 4>&)>> conditions;
    for (size_t t = 0; t < values.size(); ++t) {
      for (Numbers& column : values[t]) {
        column = {0};
        while (column.size() < kRows) {
          column.push_back(random() % 8 == 0
                               ? std::nullopt
                               : std::optional<int64_t>(random() % (1 + random() % 6)));
        }
      }
      const Kept kept = samples && random() % 2 == 0
                            ? Kept{2 + random() % 2, {random() % 3, random() % 3}}
                            : Kept{};
      Make(fmt::format("t{}", t),
           {{"c0", values[t][0]}, {"c1", values[t][1]}, {"c2", values[t][2]}}, kept);
      const size_t filtered = random() % 3;
      const auto limit = static_cast<int64_t>(random() % 5);
      join.sql += fmt::format(" AND t{}.c{}{} <= {}", t, filtered,
                              samples && random() % 3 == 0 ? " + 0" : "", limit);
      conditions.emplace_back(
          [=, &values](auto& at) { return values[t][filtered][at[t]].value_or(9) <= limit; });
      const size_t other = t == 0 ? 0 : random() % t;
      for (size_t own = 0, keys = t == 0 ? 0 : 1 + random() % 2, first = random() % 2; own < keys;
           ++own) {
        join.sql += fmt::format(" AND t{}.c{} = t{}.c{}", t, own, other, first + own);
        conditions.emplace_back([=, &values](auto& at) {
          return values[t][own][at[t]] &&
                 values[t][own][at[t]] == values[other][first + own][at[other]];
        });
      }
    }
    for (size_t all = 0; all < kRows * kRows * kRows * kRows; ++all) {
      const std::array at = {all % kRows, all / kRows % kRows, all / kRows / kRows % kRows,
                             all / kRows / kRows / kRows};
      join.rows += std::ranges::all_of(conditions, [&](auto& holds) { return holds(at); }) ? 1 : 0;
    }
    return join;
  }
};

TEST_F(FolderTest, EachRowOfTheHostCountsOnceForEachPartner) {
  Make("host", {{"k", {1, 2, 2, 3, std::nullopt}}});
  Make("leaf", {{"k", {1, 2, 2, 2, 4}}, {"v", {0, 1, 1, 0, 1}}});
  const JoinBlock block{{Filtered("host"), Filtered("leaf", {"leaf.v = 1"})},
                        {Equal("host.k", "leaf.k")}};
  Folder folder(columns);
  const FoldedJoin join = folder.Fold(folder.Start(block, 0b11), 0b01);
  EXPECT_EQ(join.rest, 0b01);
  EXPECT_THAT(join.tables[0]->passing, testing::ElementsAre(1, 2));
  EXPECT_THAT(join.tables[0]->chances, testing::ElementsAre(2, 2));
  EXPECT_EQ(folder.Fold(folder.Start(block, 0b11), 0b01, Folder::Goal::kMatches).tables[0]->rows,
            2);
}

TEST_F(FolderTest, ASampledHostGoesByItsCounts) {
  // The sample has no row with the key 2.
  Make("host", {{"k", {1, 2, 1, 2, 1, 2}}}, {.step = 2});
  Make("leaf", {{"k", {1, 2}}});
  const Estimate estimate = Explain("SELECT * FROM host JOIN leaf USING (k) WHERE leaf.k + 0 = 2");
  EXPECT_EQ(estimate.root.rows, 3);
}

TEST_F(FolderTest, JoinsOfWholeTablesAreExact) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const RandomJoin join = MakeRandomJoin(random, false);
    const Estimate estimate = Explain(join.sql);
    EXPECT_EQ(estimate.root.rows, join.rows) << join.sql;
    EXPECT_EQ(estimate.upper_bound, join.rows) << join.sql;
  }
}

TEST_F(FolderTest, BoundsHoldHoweverLittleIsKept) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const RandomJoin join = MakeRandomJoin(random, true);
    const Estimate estimate = Explain(join.sql);
    EXPECT_GE(estimate.upper_bound, join.rows) << join.sql;
    EXPECT_GE(estimate.root.rows, std::min(join.rows, 1.0)) << join.sql;
  }
}

TEST(ReconcileTest, LeavesChanceAloneAndFollowsClearEvidence) {
  EXPECT_NEAR(Reconcile(100, 110), 1, 0.01);
  EXPECT_NEAR(Reconcile(1, 0), 1, 0.15);
  EXPECT_NEAR(Reconcile(100, 200), 2, 0.01);
  EXPECT_LT(Reconcile(100, 0), 0.01);
}

}  // namespace
}  // namespace statstore::estimator
