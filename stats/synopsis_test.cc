#include "stats/synopsis.h"

#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>
#include <span>

#include "stats/cell_hash.h"
#include "stats/synopsis_merge.h"

namespace statstore {
namespace {

// With every row in the sample.
Synopsis SynopsisOfNumbers(const std::vector<int64_t>& values, KeyLimits limits) {
  ColumnSynopsis column{.fields = {{"a", "bigint"}},
                        .low = std::ranges::min(values),
                        .high = std::ranges::max(values),
                        .counts = KeyCounts()};
  for (const int64_t value : values) {
    column.counts->keys.push_back({value, HashCell(value), 1});
    column.quantiles.push_back({value, 1});
  }
  column.counts->Normalize();
  column.uniqueness =
      column.counts->keys.size() == values.size() ? Uniqueness::kProved : Uniqueness::kRepeats;
  column.counts->Trim(limits);
  ReduceQuantiles(column.quantiles, 64, values.size());
  column.sample = SampleColumn::Of({values.begin(), values.end()});
  return {std::ssize(values), std::vector<float>(values.size(), 1), 0, {column}};
}

// `parts` are merged so many at a time, by way of their stored form, and then all together.
Synopsis MergeInBlocks(const std::vector<std::vector<int64_t>>& parts, KeyLimits limits,
                       size_t block_size) {
  std::vector<PartialSynopsis> blocks;
  int64_t rows = 0;
  for (size_t first = 0; first < parts.size(); first += block_size) {
    const auto own = std::span(parts).subspan(first, std::min(block_size, parts.size() - first));
    int64_t own_rows = 0;
    for (const auto& part : own) own_rows += std::ssize(part);
    SynopsisMerger block(own_rows, {});
    for (const auto& part : own) block.Add(SynopsisOfNumbers(part, limits));
    blocks.push_back(PartialSynopsis::Parse(std::move(block).Suspend().Serialize()).value());
    rows += own_rows;
  }
  SynopsisMerger merger(rows, {});
  for (PartialSynopsis& block : blocks) merger.Add(std::move(block));
  return std::move(merger).Finish();
}

// Merging in blocks must come to the same conclusions.
ColumnSynopsis MergeNumbers(const std::vector<std::vector<int64_t>>& parts, KeyLimits limits) {
  SynopsisMerger merger(0, {});
  for (const auto& part : parts) merger.Add(SynopsisOfNumbers(part, limits));
  const ColumnSynopsis merged = std::move(merger).Finish().columns.at(0);
  for (const size_t block_size : {1, 2, 7}) {
    const ColumnSynopsis in_blocks = MergeInBlocks(parts, limits, block_size).columns.at(0);
    EXPECT_EQ(std::tie(in_blocks.uniqueness, in_blocks.low, in_blocks.high, in_blocks.counts),
              std::tie(merged.uniqueness, merged.low, merged.high, merged.counts));
  }
  return merged;
}

TEST(SynopsisMerger, BlocksKeepEachPartitionsWeightAndBoundTheCountsThatTheyDrop) {
  std::mt19937 random(1);
  std::map<int64_t, int64_t> truth;
  std::vector<std::vector<int64_t>> parts(24);
  for (size_t i = 0; i < parts.size(); ++i) {
    // A tenth of the rows are in the small parts, and only those are negative.
    parts[i].resize(i % 2 == 0 ? 4'500 : 500);
    for (int64_t& value : parts[i]) {
      value = static_cast<int64_t>(1 + random() % (1 + random() % 400'000)) * (i % 2 == 0 ? 1 : -1);
      ++truth[value];
    }
  }
  const Synopsis merged = MergeInBlocks(parts, {1'000, 4'000}, 9);
  const ColumnSynopsis& column = merged.columns.at(0);
  double negative = 0;
  for (size_t row = 0; row < merged.weights.size(); ++row) {
    if (column.sample.value().At(row) < Cell(int64_t{0})) negative += merged.weights[row];
  }
  EXPECT_NEAR(std::accumulate(merged.weights.begin(), merged.weights.end(), 0.0), 60'000, 1);
  EXPECT_NEAR(negative, 6'000, 200);
  const KeyCounts& counts = column.counts.value();
  EXPECT_FALSE(counts.complete());
  for (const KeyCount& key : counts.keys) {
    const int64_t actual = truth.extract(std::get<int64_t>(key.value)).mapped();
    EXPECT_LE(key.count, actual);
    EXPECT_GE(key.count + counts.ErrorOf(key), actual);
  }
  for (const auto& [value, count] : truth) EXPECT_LE(count, counts.MostUnlisted());
}

TEST(SynopsisMerger, FindsOneOverlapAmongManyRangesInAnyOrder) {
  std::mt19937 random(1);
  for (const bool overlap : {false, true}) {
    std::vector<std::vector<int64_t>> parts(300);
    for (int64_t i = 0; i < 300; ++i) parts[i] = {10 * i, 10 * i + 1, 10 * i + 2};
    if (overlap) parts[7].push_back(81);
    std::ranges::shuffle(parts, random);
    const ColumnSynopsis merged = MergeNumbers(parts, {1, 1});
    EXPECT_EQ(merged.uniqueness == Uniqueness::kProved, !overlap);
    EXPECT_EQ(merged.low, Cell(int64_t{0}));
    EXPECT_EQ(merged.high, Cell(int64_t{2'992}));
  }
}

TEST(Synopsis, ComesBackFromItsBytesAndSurvivesDamage) {
  Synopsis synopsis = SynopsisOfNumbers({INT64_MIN, 5, 5, INT64_MAX, -1}, {1, 2});
  synopsis.AddConstant({"p", "string"}, std::string(100, 'x'));
  synopsis.AddConstant({"q", "date"}, std::nullopt);
  const std::string bytes = synopsis.Serialize();
  EXPECT_EQ(Synopsis::Parse(bytes), synopsis);
  for (size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_FALSE(Synopsis::Parse(bytes.substr(0, at)));
    std::string damaged = bytes;
    damaged[at] ^= 2;
    const auto parsed = Synopsis::Parse(damaged);
    EXPECT_TRUE(!parsed || (at > 3 && Synopsis::Parse(parsed->Serialize()) == parsed)) << at;
  }
}

TEST(Synopsis, MergedCountsKeepWithinTheirStatedErrors) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    std::map<int64_t, int64_t> truth;
    std::vector<std::vector<int64_t>> parts(2 + seed * 3, std::vector<int64_t>(500));
    for (auto& part : parts) {
      for (int64_t& value : part) {
        ++truth[value = static_cast<int64_t>(random() % (1 + random() % (1 + random() % 2'000)))];
      }
    }
    const KeyCounts counts = MergeNumbers(parts, {10, 40}).counts.value();
    for (const KeyCount& key : counts.keys) {
      const int64_t actual = truth.extract(std::get<int64_t>(key.value)).mapped();
      EXPECT_LE(key.count, actual);
      EXPECT_GE(key.count + counts.ErrorOf(key), actual);
    }
    for (const auto& [value, count] : truth) {
      EXPECT_GT(HashCell(value), counts.threshold);
      EXPECT_LE(count, counts.MostUnlisted());
    }
  }
}

TEST(Synopsis, AKeyIsProvedAcrossPartitionsOnlyIfThatFollows) {
  EXPECT_EQ(MergeNumbers({{1, 2, 3}, {4, 5, 6}}, {0, 1}).uniqueness, Uniqueness::kProved);
  EXPECT_EQ(MergeNumbers({{1, 3, 5}, {2, 4, 6}}, {0, 9}).uniqueness, Uniqueness::kProved);
  // Ranges and counts settle neither of these. The rows, which are all kept, do.
  EXPECT_EQ(MergeNumbers({{1, 3, 5}, {2, 4, 6}}, {0, 1}).uniqueness, Uniqueness::kProved);
  EXPECT_EQ(MergeNumbers({{1, 3, 5}, {2, 3, 6}}, {0, 1}).uniqueness, Uniqueness::kRepeats);
  EXPECT_EQ(MergeNumbers({{1, 2, 3}, {3, 4, 5}}, {0, 9}).uniqueness, Uniqueness::kRepeats);
  EXPECT_EQ(MergeNumbers({{1, 1}, {4, 5}}, {0, 9}).uniqueness, Uniqueness::kRepeats);
}

TEST(Synopsis, TenThousandPartitionsDoNotKeepFullSynopses) {
  const SynopsisField field{"a", "int"};
  const SynopsisBudget whole(20);
  const SynopsisBudget part(20, 1e-4);
  EXPECT_LT(part.SampleRows(1'000'000) * 1'000, whole.SampleRows(1'000'000));
  EXPECT_LT(part.Keys({&field, 1}).sampled * 50, whole.Keys({&field, 1}).sampled);
  EXPECT_LT(part.MostWholeRows() * 1'000, whole.MostWholeRows());
  EXPECT_EQ(whole.SampleRows(5'000), 5'000);
}

TEST(Synopsis, TheFirstFormatIsStillRead) {
  const Synopsis synopsis = SynopsisOfNumbers({1, 5, 5}, {1, 2});
  std::string bytes = synopsis.Serialize();
  EXPECT_EQ(std::exchange(bytes[3], 1), 2);
  EXPECT_EQ(Synopsis::Parse(bytes), synopsis);
}

// 300,000 rows, with a sample of a tenth. A noisy column takes over 600 KB.
Synopsis SynopsisWithWholeColumns(int sorted_columns, int noisy_columns) {
  constexpr int64_t kRows = 300'000;
  std::vector<size_t> sampled(kRows / 10);
  std::ranges::generate(sampled, [row = size_t{0}]() mutable { return Scramble(++row) % kRows; });
  Synopsis synopsis{kRows, std::vector<float>(sampled.size(), 10)};
  for (int i = 0; i < sorted_columns + noisy_columns; ++i) {
    std::vector<std::optional<Cell>> values;
    values.reserve(kRows);
    for (int64_t row = 0; row < kRows; ++row) {
      values.emplace_back(
          static_cast<int64_t>(i < sorted_columns ? row / 3 : Scramble(row * 8 + i) % 65'000));
    }
    ColumnSynopsis& column =
        synopsis.columns.emplace_back(ColumnSynopsis{.fields = {{std::to_string(i), "int"}}});
    column.whole = SampleColumn::Of(std::move(values));
    column.sample = column.whole->Select(sampled);
  }
  return synopsis;
}

TEST(Synopsis, KeepsWholeTheColumnsThatFit) {
  const auto whole_after_fitting = [](Synopsis synopsis) {
    const std::string bytes = synopsis.SerializeWithinLimit();
    EXPECT_LE(bytes.size(), Synopsis::kMaxBytes);
    EXPECT_TRUE(Synopsis::Parse(bytes) == synopsis);
    const auto is_whole = [&](const ColumnSynopsis& column) {
      return synopsis.Whole(column) != nullptr;
    };
    return std::pair(std::ranges::count_if(synopsis.columns, is_whole), synopsis.SamplesEveryRow());
  };
  EXPECT_EQ(whole_after_fitting(SynopsisWithWholeColumns(1, 2)), std::pair(3L, true));
  EXPECT_EQ(whole_after_fitting(SynopsisWithWholeColumns(2, 4)), std::pair(4L, false));
  EXPECT_EQ(whole_after_fitting(SynopsisWithWholeColumns(0, 5)), std::pair(0L, false));
}

TEST(SynopsisMerger, SamplesAllOfAPartitionThatIsKeptInItsFilesOrder) {
  std::vector<int64_t> ascending(40'000);
  std::iota(ascending.begin(), ascending.end(), 0);
  SynopsisMerger merger(4'000'000, {});
  merger.Add(SynopsisOfNumbers(ascending, {1, 1}));
  const ColumnSynopsis merged = std::move(merger).Finish().columns.at(0);
  EXPECT_FALSE(merged.whole);
  EXPECT_GT(merged.sample.value().dictionary.back(), Cell(int64_t{39'000}));
}

TEST(Quantiles, ManyMergesKeepRanksAndExactValues) {
  constexpr int64_t kBase = int64_t{1} << 62;
  Quantiles points;
  for (int64_t part = 0; part < 200; ++part) {
    for (int64_t i = 0; i < 500; ++i) points.push_back({kBase + 2 * (i * 200 + part) + 1, 1});
    ReduceQuantiles(points, 1'024, part);
  }
  for (const double share : {0.01, 0.25, 0.5, 0.99}) {
    const int64_t offset = QuantileAt(points, share) - kBase;
    EXPECT_EQ(offset % 2, 1);
    EXPECT_NEAR(static_cast<double>(offset) / 200'000, share, 0.015);
  }
}

}  // namespace
}  // namespace statstore
