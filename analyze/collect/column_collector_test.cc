#include "analyze/collect/column_collector.h"

#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>

namespace statstore::analyze {
namespace {

// Deals the values to three collectors, which hold `capacity` of them each, and merges those.
CollectedColumn CollectNumbers(std::span<const int64_t> values, size_t capacity) {
  std::vector<ColumnCollector> collectors;
  collectors.reserve(3);
  for (int i = 0; i < 3; ++i) {
    collectors.emplace_back(std::vector<SynopsisField>{{"a", "bigint"}}, SynopsisBudget(100),
                            capacity);
  }
  for (size_t at = 0; at < values.size(); at += 1'000) {
    collectors[at / 1'000 % 3].Add(
        {.cells = {.numbers = values.subspan(at, std::min<size_t>(1'000, values.size() - at))}});
  }
  collectors[0].Merge(std::move(collectors[1]));
  collectors[0].Merge(std::move(collectors[2]));
  return std::move(collectors[0]).Finish(std::ssize(values));
}

std::vector<int64_t> Counting(size_t count, int64_t first = 0) {
  std::vector<int64_t> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(ColumnCollector, BoundsTheRepeatsOfASortedKeyTightlyAndOfAnyKeySafely) {
  std::mt19937 random(1);
  std::vector<int64_t> values;
  for (int64_t key = 0; key < 20'000; ++key) values.resize(values.size() + 1 + random() % 7, key);
  // Each collector's run reaches over the others'.
  EXPECT_LE(CollectNumbers(values, 256).synopsis.counts.value().MostUnlisted(), 3 * 7);
  for (const size_t stretches : {2, 5, 40}) {
    std::vector<int64_t> repeated;
    for (size_t i = 0; i < stretches; ++i)
      repeated.insert(repeated.end(), values.begin(), values.begin() + 9'000);
    EXPECT_GE(CollectNumbers(repeated, 256).synopsis.counts.value().MostFrequent(), 7 * stretches);
  }
}

TEST(ColumnCollector, DistinctCountsHaveAStandardErrorUnderOnePercent) {
  double squares = 0;
  constexpr int kTrials = 60;
  for (int64_t trial = 1; trial <= kTrials; ++trial) {
    std::vector<int64_t> values = Counting(5'000 * trial, trial << 32);
    const auto truth = static_cast<double>(values.size());
    // Repeats keep the number of rows from capping the estimate.
    values.resize(values.size() * 2, values[0]);
    squares += std::pow(
        static_cast<double>(CollectNumbers(values, 0).stats.distinct.value()) / truth - 1, 2);
  }
  EXPECT_LT(std::sqrt(squares / kTrials), 0.01);
  for (const int64_t few : {1, 7, 100}) {
    EXPECT_EQ(CollectNumbers(Counting(few), 0).stats.distinct, few);
  }
}

TEST(ColumnCollector, FindsOneDuplicateAmongValuesThatDoNotFitInMemory) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 10; ++trial) {
    std::vector<int64_t> values = Counting(200'000);
    if (trial > 0) values[random() % 100'000] = values[100'000 + random() % 100'000];
    EXPECT_EQ(CollectNumbers(values, 4'096).synopsis.uniqueness,
              trial > 0 ? Uniqueness::kRepeats : Uniqueness::kProved);
  }
}

TEST(ColumnCollector, CountsAndRanksKeepWithinTheirErrors) {
  std::mt19937 random(2);
  std::vector<int64_t> values(300'000);
  std::map<int64_t, int64_t> truth;
  for (int64_t& value : values) {
    value = 199'999;
    for (int draw = 0; draw < 3; ++draw) value = static_cast<int64_t>(random()) % (1 + value);
    ++truth[value];
  }
  const ColumnSynopsis found = CollectNumbers(values, 4'096).synopsis;
  const KeyCounts& counts = found.counts.value();
  const KeyCount top = counts.Top(1).at(0);
  EXPECT_GE(top.count + counts.error, truth.at(0));
  for (const KeyCount& key : counts.keys) {
    const int64_t actual = truth.extract(std::get<int64_t>(key.value)).mapped();
    EXPECT_LE(key.count, actual);
    EXPECT_GE(key.count + counts.ErrorOf(key), actual);
  }
  for (const auto& [value, count] : truth) ASSERT_LE(count, counts.MostUnlisted());
  std::ranges::sort(values);
  for (const double share : {0.1, 0.5, 0.9}) {
    const auto rank =
        std::ranges::lower_bound(values, QuantileAt(found.quantiles, share)) - values.begin();
    EXPECT_NEAR(static_cast<double>(rank) / 300'000, share, 0.015);
  }
}

}  // namespace
}  // namespace statstore::analyze
