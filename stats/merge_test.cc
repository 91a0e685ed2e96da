#include "stats/merge.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

namespace statstore {
namespace {

ColumnStats Integers(int64_t low, int64_t high, int64_t distinct) {
  return {.kind = ValueKind::kInteger, .low = low, .high = high, .nulls = 0, .distinct = distinct};
}

ColumnStats Reals(double low, double high, int64_t distinct) {
  return {.kind = ValueKind::kFloating, .low = low, .high = high, .nulls = 0, .distinct = distinct};
}

ColumnStats MergeAll(const std::vector<ColumnStats>& parts, std::optional<int64_t> rows_each = {}) {
  StatsMerger merger(parts.front().kind);
  for (const ColumnStats& part : parts) merger.Add(part, rows_each);
  return merger.Finish();
}

TEST(StatsMerger, DistinctCountsFollowTheOverlapOfRanges) {
  EXPECT_EQ(MergeAll({Integers(1, 10, 10), Integers(11, 30, 20), Integers(31, 35, 5)}).distinct,
            35);
  EXPECT_EQ(MergeAll({Integers(1, 100, 100), Integers(51, 150, 100)}).distinct, 150);
  EXPECT_EQ(MergeAll({Integers(1, 100, 10), Integers(1, 100, 20)}).distinct, 20);
  EXPECT_EQ(MergeAll({Reals(1, 1, 1), Reals(1, 1, 1), Reals(2, 2, 1), Reals(3, 4, 5)}).distinct, 7);
  const int64_t top = std::numeric_limits<int64_t>::max();
  EXPECT_EQ(MergeAll({Integers(top - 3, top - 2, 2), Integers(top - 1, top, 2)}).distinct, 4);
}

TEST(StatsMerger, CoarseningKeepsTheCountAndTheWidestGaps) {
  StatsMerger merger(ValueKind::kFloating);
  for (int i = 0; i < 100; ++i) {
    const double start = i * 10 + (i < 50 ? 0 : 1'000);
    merger.Add(i % 2 == 0 ? Reals(start, start + 5, 4) : Reals(start, start, 1), std::nullopt);
  }
  merger.Coarsen(2);
  EXPECT_LT(merger.HeapBytes(), 100);
  merger.Add(Reals(700, 800, 30), std::nullopt);
  merger.Add(Reals(700, 800, 20), std::nullopt);
  EXPECT_EQ(merger.Finish().distinct, 280);
}

TEST(StatsMerger, APartWithoutValuesAddsOnlyItsNulls) {
  // Trino counts NULL as a value, and Hive 3 reads an unset bound as zero.
  const ColumnStats by_trino{.kind = ValueKind::kInteger, .nulls = 20, .distinct = 1};
  ColumnStats by_hive = Integers(0, 0, 1);
  by_hive.nulls = 20;
  const ColumnStats merged = MergeAll({Integers(5, 9, 5), by_trino, by_hive}, 20);
  EXPECT_EQ(merged.low, Bound(int64_t{5}));
  EXPECT_EQ(merged.distinct, 5);
  EXPECT_EQ(merged.nulls, 40);
}

TEST(StatsMerger, APartWithValuesButNoBoundsLeavesTheBoundsUnknown) {
  const ColumnStats unbounded{.kind = ValueKind::kInteger, .nulls = 0, .distinct = 3};
  const ColumnStats merged = MergeAll({Integers(5, 9, 5), unbounded});
  EXPECT_EQ(merged.low, std::nullopt);
  EXPECT_EQ(merged.high, std::nullopt);
}

TEST(StatsMerger, ZeroDistinctValuesBetweenBoundsIsUnknown) {
  EXPECT_EQ(MergeAll({Integers(1, 9, 0), Integers(10, 19, 10)}).distinct, std::nullopt);
}

TEST(StatsMerger, TheResultIsBoundedAndIgnoresOrder) {
  EXPECT_TRUE(rc::check([] {
    std::vector<ColumnStats> parts;
    int64_t largest = 0;
    int64_t sum = 0;
    for (int i = *rc::gen::inRange(1, 8); i > 0; --i) {
      const int64_t low = *rc::gen::inRange(-50, 50);
      const int64_t width = *rc::gen::inRange(1, 50);
      const int64_t distinct = *rc::gen::inRange<int64_t>(1, width + 1);
      parts.push_back(Integers(low, low + width - 1, distinct));
      largest = std::max(largest, distinct);
      sum += distinct;
    }
    const ColumnStats merged = MergeAll(parts);
    RC_ASSERT(merged.distinct >= largest && merged.distinct <= sum);
    std::ranges::reverse(parts);
    RC_ASSERT(MergeAll(parts) == merged);
    std::array halves{StatsMerger(ValueKind::kInteger), StatsMerger(ValueKind::kInteger)};
    for (const ColumnStats& part : parts) halves.at(*rc::gen::inRange(0, 2)).Add(part, {});
    halves[0].Merge(halves[1]);
    RC_ASSERT(halves[0].Finish() == merged);
  }));
}

}  // namespace
}  // namespace statstore
