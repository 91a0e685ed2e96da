#include "stats/spark_stats.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "stats/kll_sketch.h"
#include "stats/spark_histogram.h"

namespace statstore {
namespace {

// Written by Spark for the integers 0 to 19.
constexpr std::string_view kSparksHistogram =
    "TFo0QmxvY2smLgAAAHAAAADhIUEONEAUAAEAFAQJACJAEAoAI0AiCAATLAgADxgABRIzIAADAgAfBQgABFAF/////0xaN"
    "EJsb2NrFgAAAAAAAAAAAAAAAA==";

TEST(SparkHistogram, ReadsAndWritesSparksBytes) {
  const EquiHeightHistogram expected{5, {{0, 4, 5}, {4, 9, 5}, {9, 14, 5}, {14, 19, 5}}};
  EXPECT_EQ(DecodeSparkHistogram(kSparksHistogram), expected);
  EXPECT_EQ(DecodeSparkHistogram(EncodeSparkHistogram(expected)), expected);
  std::string damaged(kSparksHistogram);
  damaged[40] = 'B';
  EXPECT_FALSE(DecodeSparkHistogram(damaged));
  EXPECT_FALSE(DecodeSparkHistogram(kSparksHistogram.substr(0, 60)));
}

TEST(SparkHistogram, KeepsASkewedDistributionThroughAKllSketch) {
  ColumnStats dates{
      .kind = ValueKind::kDate, .low = int64_t{0}, .high = int64_t{1000}, .distinct = 99};
  dates.histogram = {1000, {{0, 10, 10}, {10, 20, 10}, {20, 30, 10}, {30, 1000, 70}}};
  dates.kll_sketch = KllFromHistogram(dates);
  const KllSketch sketch = KllSketch::Parse(dates.kll_sketch).value();
  EXPECT_EQ(sketch.count(), 4000U);
  EXPECT_EQ(sketch.max(), 1000 * 86'400.0F);

  const EquiHeightHistogram back = HistogramFromKll(dates).value();
  const auto early = std::ranges::count_if(back.bins, [](auto& bin) { return bin.high <= 30; });
  EXPECT_NEAR(static_cast<double>(early) * back.height, 3000, 100);
  EXPECT_EQ(back.bins.back().high, 1000);
}

TEST(SparkColumnStats, FindsColumnsWithDotsAndSplitHistograms) {
  const std::string key = "spark.sql.statistics.colStats.A.b.";
  const Parameters parameters{
      {key + "min", "0"},
      {key + "histogram.numParts", "2"},
      {key + "histogram.part.0", std::string(kSparksHistogram.substr(0, 9))},
      {key + "histogram.part.1", std::string(kSparksHistogram.substr(9))}};
  const SparkColumnStats column = SparkColumnStats::ReadAll(parameters).at("a.b");
  EXPECT_EQ(column.Parse(ValueKind::kInteger, 20).histogram.value().bins.size(), 4U);
  const SparkColumnStats whole{"A.b", {{"min", "0"}, {"histogram", std::string(kSparksHistogram)}}};
  EXPECT_EQ(column.Canonical(), whole.Canonical());
}

TEST(SparkColumnStats, WritesBoundsAsSparkParsesThem) {
  const auto max_of = [](const std::string& type, const Bound& bound) {
    const ColumnStats stats{.kind = KindOfType(type).value(), .low = bound, .high = bound};
    return SparkColumnStats::Format({"c", type}, stats).fields["max"];
  };
  EXPECT_EQ(max_of("date", int64_t{19'723}), "2024-01-01");
  EXPECT_EQ(max_of("timestamp", int64_t{-1}), "1969-12-31 23:59:59.000000");
  EXPECT_EQ(max_of("double", 4.0), "4.0");
  EXPECT_EQ(max_of("float", HUGE_VAL), "Infinity");
  EXPECT_EQ(max_of("decimal(10,2)", Decimal::Parse("4.70").value()), "4.70");
  EXPECT_EQ(max_of("tinyint", int64_t{300}), "");
  EXPECT_EQ(max_of("date", int64_t{1} << 40), "");
}

TEST(SparkSchema, IsReadWholeOrInParts) {
  const Parameters parameters{
      {"spark.sql.sources.schema.numParts", "2"},
      {"spark.sql.sources.schema.part.0", R"({"fields":[{"name":"Id","type":"long"},)"},
      {"spark.sql.sources.schema.part.1", R"({"name":"a","type":{"type":"array"}}]})"}};
  const std::vector<SparkField> fields = ReadSparkSchema(parameters);
  ASSERT_EQ(fields.size(), 2U);
  EXPECT_EQ(fields[0].name + " " + fields[0].type + " " + fields[1].type, "Id bigint array");
  EXPECT_TRUE(ReadSparkSchema({{"spark.sql.sources.schema", "{"}}).empty());
}

}  // namespace
}  // namespace statstore
