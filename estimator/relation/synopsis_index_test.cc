#include "estimator/relation/synopsis_index.h"

#include "estimator/model/synopsis/test_tables.h"

namespace statstore::estimator {
namespace {

using testing::ElementsAre;
using SynopsisIndexTest = TinyTables;

TEST_F(SynopsisIndexTest, CodesRowsByTheirValuesOrderAndSumsTheCountsBeforeEach) {
  Make("t", {{"a", {7, 5, 5, {}, 9, 5}}});
  const IndexedColumn& column = *Index("t").Column(0);
  EXPECT_THAT(column.codes, ElementsAre(1, 0, 0, 3, 2, 0));
  std::vector<double> before(column.before.size());
  std::ranges::transform(column.before, before.begin(), &IndexedColumn::Mass::heavy);
  EXPECT_THAT(before, ElementsAre(0, 3, 4, 5));
  const SynopsisIndex::Facts& facts = Index("t").facts().at(0);
  EXPECT_EQ(facts.most_frequent, 3);
  EXPECT_DOUBLE_EQ(facts.norm, std::sqrt(9 + 1 + 1));
  EXPECT_EQ(Index("t").keys()[0].rows(), 5);
}

TEST_F(SynopsisIndexTest, LeavesOutAColumnThatHasAnotherTypeNow) {
  Make("t", {{"a", {1, 2}}, {"b", {1, 2}}});
  TableSchema schema = tables.at("t").schema;
  schema.columns[0].type = "string";
  const SynopsisIndex index(std::make_shared<MergedSynopsis>(Index("t").merged()), schema);
  EXPECT_EQ(index.Column(0), nullptr);
  EXPECT_THAT(index.facts().at(0).positions, ElementsAre(1));
}

}  // namespace
}  // namespace statstore::estimator
