#include "stats/leaves.h"

#include <gmock/gmock.h>

#include "stats/spark_stats.h"

namespace statstore {
namespace {

std::vector<std::string> SpelledLeaves(const std::vector<SparkField>& columns) {
  std::vector<std::string> spelled;
  for (const Leaf& leaf : LeavesOf(columns)) spelled.push_back(leaf.name + ' ' + leaf.type);
  return spelled;
}

TEST(Leaves, AreThePrimitivesInsideStructsOnly) {
  EXPECT_THAT(SpelledLeaves(
                  {{"id", "int"},
                   {"At", "struct<City:string,m:map<int,struct<x:int>>,g:struct<d:decimal(9,2)>>"},
                   {"list", "array<struct<x:int>>"}}),
              testing::ElementsAre("at.city string", "at.g.d decimal(9,2)"));
}

TEST(Leaves, NeverTakeTheNameOfAColumn) {
  EXPECT_THAT(SpelledLeaves({{"a", "struct<b:int,c:int>"}, {"a.b", "string"}}),
              testing::ElementsAre("a.c int"));
}

TEST(Leaves, HaveNamesThatCannotBeMistaken) {
  EXPECT_THAT(SpelledLeaves({{"s", "struct<a:int,A:int,p.q:int,p:struct<q:date>>"}}),
              testing::ElementsAre("s.p.q date"));
}

TEST(Leaves, StopAtTheirLimit) {
  std::vector<SparkField> columns;
  columns.reserve(kMostLeaves);
  for (size_t i = 0; i < kMostLeaves; ++i) {
    columns.push_back({std::to_string(i), "struct<a:int,b:int>"});
  }
  EXPECT_EQ(LeavesOf(columns).size(), kMostLeaves);
}

}  // namespace
}  // namespace statstore
