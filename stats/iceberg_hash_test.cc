#include "stats/iceberg_hash.h"

#include <gmock/gmock.h>

namespace statstore {
namespace {

// The examples in Appendix B of Iceberg's specification.
TEST(IcebergHash, BucketsAreThoseOfTheSpecification) {
  const std::vector<std::tuple<std::string, std::string, int32_t>> examples{
      {"int", "34", 2017239379},
      {"bigint", "34", 2017239379},
      {"decimal(4,2)", "14.20", -500754589},
      {"decimal(30,2)", "14.20", -500754589},
      {"date", "2017-11-16", -653330422},
      {"timestamp", "2017-11-16 22:31:08", -2047944441},
      {"timestamp", "2017-11-16 22:31:08.000001", -1207196810},
      {"string", "iceberg", 1210000089}};
  for (const auto& [spelled, text, hash] : examples) {
    const ColumnType type = ColumnType::Parse(spelled).value();
    EXPECT_EQ(IcebergBucket(ParseCell(text, type).value(), type, INT32_MAX), hash & INT32_MAX)
        << spelled;
  }
}

TEST(IcebergHash, ADecimalTakesTheFewestBytesThatKeepItsSign) {
  const ColumnType type = ColumnType::Parse("decimal(9,0)").value();
  const std::map<int64_t, std::string> spellings{
      {0, {'\0'}}, {127, "\x7f"}, {128, {'\0', '\x80'}}, {-128, "\x80"}, {-129, "\xff\x7f"}};
  for (const auto& [digits, bytes] : spellings) EXPECT_EQ(IcebergBytes(digits, type), bytes);
}

}  // namespace
}  // namespace statstore
