#include "catalog/files/directory_locks.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

namespace statstore::catalog {
namespace {

using storage::NamedLock;

bool Conflict(const std::set<std::string>& one, const std::set<std::string>& other) {
  const std::vector<NamedLock> held = PlanDirectoryLocks(one);
  return std::ranges::any_of(PlanDirectoryLocks(other), [&](const NamedLock& wanted) {
    const auto same = std::ranges::find(held, wanted.name, &NamedLock::name);
    return same != held.end() && (same->exclusive || wanted.exclusive);
  });
}

std::set<std::string> Numbered(std::string_view before, std::string_view after, int count) {
  std::set<std::string> keys;
  for (int i = 0; i < count; ++i) keys.insert(fmt::format("{}{}{}", before, i, after));
  return keys;
}

TEST(DirectoryLocks, GoFromTheTopDown) {
  EXPECT_THAT(
      PlanDirectoryLocks({"s3://lake/a/b/", "s3://lake/a/"}),
      testing::ElementsAre(NamedLock{"", false}, NamedLock{"s3://lake/", false},
                           NamedLock{"s3://lake/a/", true}, NamedLock{"s3://lake/a/b/", true}));
}

TEST(DirectoryLocks, ConflictJustIfOneDirectoryHoldsTheOther) {
  EXPECT_TRUE(Conflict({"file:///w/t/"}, {"file:///w/t/"}));
  EXPECT_TRUE(Conflict({"file:///w/t/"}, {"file:///w/t/a/b/"}));
  EXPECT_TRUE(Conflict({"file:///w/t/"}, {"file:///"}));
  EXPECT_FALSE(Conflict({"file:///w/t/"}, {"file:///w/t2/"}));
  EXPECT_FALSE(Conflict({"file:///"}, {"s3://lake/"}));
}

TEST(DirectoryLocks, ManyPartitionsAreCoveredByTheirTable) {
  const auto partitions = Numbered("file:///w/t/p=", "/q=1/", 10'000);
  EXPECT_EQ(PlanDirectoryLocks(partitions), PlanDirectoryLocks({"file:///w/t/"}));
}

TEST(DirectoryLocks, StayFewAndStillCoverEverything) {
  const auto buckets = Numbered("s3://bucket", "/t/", 1'000);
  EXPECT_LE(PlanDirectoryLocks(buckets).size(), kMostDirectoryLocks);
  EXPECT_TRUE(Conflict(buckets, {"s3://bucket999/t/inner/"}));

  std::string deep = "file:///";
  for (int i = 0; i < 900; ++i) deep += "d/";
  EXPECT_LE(PlanDirectoryLocks({deep}).size(), kMostDirectoryLocks);
  EXPECT_TRUE(Conflict({deep}, {deep + "inner/"}));
}

}  // namespace
}  // namespace statstore::catalog
