#include "analyze/readers/orc_streams.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "common/error.h"

namespace statstore::analyze {
namespace {

using testing::ElementsAre;

OrcBytes PlainStream(const std::vector<uint8_t>& bytes) {
  return {{bytes.begin(), bytes.end()}, OrcCompression::kNone, 0};
}

std::vector<int64_t> DecodeRun(bool is_version_2, const std::vector<uint8_t>& bytes, size_t count,
                               OrcIntegers::Sign sign = OrcIntegers::Sign::kUnsigned) {
  OrcIntegers integers(PlainStream(bytes), is_version_2, sign);
  std::vector<int64_t> values(count);
  std::ranges::generate(values, [&] { return integers.Next(); });
  return values;
}

TEST(OrcIntegers, ReadsEachKindOfRun) {
  // Four values from 9 down by 2, and then two literals.
  EXPECT_THAT(DecodeRun(false, {0x01, 0xfe, 0x09, 0xfe, 0x80, 0x01, 0x05}, 6),
              ElementsAre(9, 7, 5, 3, 128, 5));
  EXPECT_THAT(DecodeRun(true, {0x08, 0x01, 0x00}, 3), ElementsAre(256, 256, 256));
  // Three values of three bits: 101 010 111.
  EXPECT_THAT(DecodeRun(true, {0x44, 0x02, 0xab, 0x80}, 3), ElementsAre(5, 2, 7));
  EXPECT_THAT(DecodeRun(true, {0x44, 0x02, 0xab, 0x80}, 3, OrcIntegers::Sign::kSigned),
              ElementsAre(-3, 1, -4));
  // From 20, a step of -1 and then steps of 3 and 2, in two bits each.
  EXPECT_THAT(DecodeRun(true, {0xc2, 0x03, 0x14, 0x01, 0xe0}, 4), ElementsAre(20, 19, 16, 14));
  EXPECT_THAT(DecodeRun(true, {0xc0, 0x02, 0x01, 0x0a}, 3), ElementsAre(1, 6, 11));
  // 1, 2 and 3 above the base -10. The patch 1 1111 gives the second 15 x 4 more.
  EXPECT_THAT(DecodeRun(true, {0x82, 0x02, 0x03, 0x01, 0x8a, 0x6c, 0xf8}, 3),
              ElementsAre(-9, 52, -7));
}

TEST(OrcBits, ReadsRepeatedAndLiteralBytes) {
  OrcBits bits(PlainStream({0x00, 0xff, 0xff, 0x40}));
  std::string read;
  for (int i = 0; i < 27; ++i) read += bits.Next() ? '1' : '0';
  EXPECT_EQ(read, std::string(24, '1') + "010");
}

TEST(OrcIntegers, AnyBytesGiveValuesAndThenAnError) {
  EXPECT_TRUE(rc::check([](const std::vector<uint8_t>& bytes, bool is_version_2) {
    RC_ASSERT_THROWS_AS(DecodeRun(is_version_2, bytes, 512 * bytes.size() + 1), Error);
  }));
}

}  // namespace
}  // namespace statstore::analyze
