#include "stats/hidden_partitions.h"

#include <gmock/gmock.h>

namespace statstore {
namespace {

std::vector<HiddenPartition> OnePartitionForEachDay(int64_t days) {
  std::vector<HiddenPartition> partitions;
  partitions.reserve(days);
  for (int64_t day = 0; day < days; ++day) {
    partitions.push_back({{{"day", {.may_be_null = false, .low = day, .high = day}}}, 10});
  }
  return partitions;
}

TEST(HiddenPartitions, ManyAreJoinedWithoutLosingARowOrADay) {
  const auto joined =
      ParseHiddenPartitions(SerializeHiddenPartitions(OnePartitionForEachDay(10'000)));
  EXPECT_THAT(joined.size(), testing::AllOf(testing::Gt(2'000), testing::Le(4'096)));
  int64_t next_day = 0;
  for (const HiddenPartition& partition : joined) {
    EXPECT_EQ(partition.columns.at("day").low, Cell(next_day));
    next_day += partition.count;
    EXPECT_EQ(partition.columns.at("day").high, Cell(next_day - 1));
    EXPECT_EQ(partition.rows, 10 * partition.count);
  }
  EXPECT_EQ(next_day, 10'000);
}

// Some of them would give a bound that is too low.
TEST(HiddenPartitions, BytesThatAreCutShortGiveNone) {
  const std::string bytes = SerializeHiddenPartitions(OnePartitionForEachDay(3));
  EXPECT_EQ(ParseHiddenPartitions(bytes).size(), 3);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_TRUE(ParseHiddenPartitions(bytes.substr(0, size)).empty()) << size;
  }
}

}  // namespace
}  // namespace statstore
