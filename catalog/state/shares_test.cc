#include "catalog/state/shares.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <numeric>

namespace statstore::catalog {
namespace {

using testing::ElementsAre;

TEST(DivideRows, GrowthGoesToTheUncountedOrElseInProportion) {
  EXPECT_THAT(DivideRows(100, {{}, {}, {}}), ElementsAre(33, 34, 33));
  EXPECT_THAT(DivideRows(1000, {10, 90, {}}), ElementsAre(10, 90, 900));
  EXPECT_THAT(DivideRows(1000, {10, 90}), ElementsAre(100, 900));
  EXPECT_THAT(DivideRows(75, {10, 90, {}}), ElementsAre(5, 45, 25));
}

TEST(DivideRows, SharesAreNeverNegativeAndAddUp) {
  EXPECT_TRUE(rc::check([](uint32_t total, const std::vector<int16_t>& counts) {
    std::vector<std::optional<int64_t>> old_rows{std::nullopt};
    for (const int16_t count : counts) {
      old_rows.push_back(count < 0 ? std::nullopt : std::optional<int64_t>(count));
    }
    const std::vector<int64_t> shares = DivideRows(total, old_rows);
    RC_ASSERT(std::ranges::min(shares) >= 0);
    RC_ASSERT(std::reduce(shares.begin(), shares.end()) == total);
  }));
}

}  // namespace
}  // namespace statstore::catalog
