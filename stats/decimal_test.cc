#include "stats/decimal.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace statstore {
namespace {

using namespace std::string_literals;

Decimal Dec(std::string_view text) { return Decimal::Parse(text).value(); }

TEST(Decimal, ReadsHivesWireForms) {
  EXPECT_EQ(Decimal::FromWire("\x83", 2)->ToString(), "-1.25");
  EXPECT_EQ(Decimal::FromWire("\x00\x96"s, 2), Decimal::FromWire("\x0f", 1));
  EXPECT_EQ(Decimal::FromWire(std::string(40, '\0') + "\x05", -3)->ToString(), "5000");
  EXPECT_EQ(Dec("3.50").UnscaledBytes(), "\x01\x5e");
  EXPECT_EQ(Dec("1.28").UnscaledBytes(), "\x00\x80"s);
}

TEST(Decimal, RefusesWhatExceedsThirtyEightDigits) {
  EXPECT_TRUE(Decimal::Parse(std::string(38, '9')));
  EXPECT_FALSE(Decimal::Parse(std::string(39, '9')));
  EXPECT_FALSE(Decimal::FromWire("\x01", -38));
  EXPECT_FALSE(Decimal::FromWire("\x01", 39));
  EXPECT_FALSE(Decimal::FromWire("\x7f" + std::string(15, '\xff'), 0));
  for (const char* text : {"", ".", "-", "1.2.3", "1e", "x"}) EXPECT_FALSE(Decimal::Parse(text));
}

TEST(Decimal, ComparesExactlyAcrossScales) {
  const std::string nines(37, '9');
  EXPECT_LT(Dec(nines + "8"), Dec(nines + "9"));
  EXPECT_LT(Dec("0." + nines + "9"), Dec("1"));
  EXPECT_LT(Dec("-" + nines), Dec("-0." + nines));
  EXPECT_EQ(Dec("1E+3"), Dec("1000.00"));
}

TEST(Decimal, OrdersLikeItsValueAndSurvivesBothEncodings) {
  EXPECT_TRUE(rc::check([](int32_t a, int32_t b) {
    const Decimal left = Dec(std::to_string(a) + "E-2");
    const Decimal right = Dec(std::to_string(b) + "E-4");
    RC_ASSERT((left < right) == (int64_t{a} * 100 < b));
    RC_ASSERT((left.SortKey() < right.SortKey()) == (left < right));
    RC_ASSERT(Dec(left.ToString()) == left);
    RC_ASSERT(*Decimal::FromWire(right.UnscaledBytes(), right.scale()) == right);
  }));
}

}  // namespace
}  // namespace statstore
