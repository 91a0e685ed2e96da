#include "estimator/model/synopsis/alignment.h"

#include "estimator/model/synopsis/test_tables.h"

namespace statstore::estimator {
namespace {

using testing::ElementsAre;
using testing::Pair;
using AlignmentTest = TinyTables;

TEST_F(AlignmentTest, KeepsTheKeysThatAllTablesHave) {
  Make("x", {{"k", {1, 1, 1, 2, 3, {}}}});
  Make("y", {{"k", {1, 2, 2, 4}}});
  const auto aligned = Aligned("x", "y");
  EXPECT_THAT(ByKey(*aligned, aligned->members[0].counts), ElementsAre(Pair(1, 3), Pair(2, 1)));
  EXPECT_THAT(ByKey(*aligned, aligned->members[1].counts), ElementsAre(Pair(1, 1), Pair(2, 2)));
  EXPECT_THAT(aligned->weights, ElementsAre(1, 1));
  const std::vector<uint32_t>& places = aligned->members[0].place_of_row;
  EXPECT_GE(places[4], aligned->UnmatchedPlace(0));
  EXPECT_EQ(places[5], aligned->places() - 1);
}

TEST_F(AlignmentTest, EachHashSampledKeyStandsForItsPartOfTheRows) {
  Numbers keys;
  for (int64_t key = 1; key <= 40; ++key) keys.emplace_back(key);
  Make("x", {{"k", keys}}, {.keys = {0, 10}});
  Make("y", {{"k", keys}}, {.keys = {0, 10}});
  // Both tables list the same 10 of their 40 keys.
  const auto aligned = Aligned("x", "y");
  EXPECT_EQ(aligned->heavy, 0);
  EXPECT_EQ(aligned->weights, std::vector<float>(10, 4));
}

TEST_F(AlignmentTest, IsMadeOnceForTheSameTables) {
  Make("x", {{"k", {1}}});
  Make("y", {{"k", {1}}});
  AlignmentCache cache(1 << 20);
  EXPECT_EQ(Aligned("x", "y", &cache), Aligned("x", "y", &cache));
  EXPECT_NE(Aligned("x", "y", &cache), Aligned("y", "x", &cache));
}

}  // namespace
}  // namespace statstore::estimator
