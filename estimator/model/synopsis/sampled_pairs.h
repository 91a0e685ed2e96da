#pragma once

#include <map>
#include <tuple>

#include "estimator/model/synopsis/key_join.h"
#include "estimator/relation/join_condition.h"

namespace statstore::estimator {

// A sum over keys takes the rows of two sampled tables as independent, once their key is known.
// Pairs of sampled rows that join show where they are not, as when a child's date follows its
// parent's. Remembers what it has computed.
class SampledPairs {
 public:
  explicit SampledPairs(KeyJoiner& joiner) : joiner_(joiner) {}

  // The factor for the sum over the tree, whose tables the joiner keeps. It includes the equalities
  // that are left over between two such tables, and takes those out of the tree.
  double Correct(JoinTree& tree);

 private:
  struct Equality {
    ColumnEquality columns;
    double prior;
  };

  double Measure(const JoinTree& tree, const JoinTree::Member& a, const JoinTree::Member& b,
                 const std::vector<Equality>& equalities);
  // The share of the two tables' join that the sum over keys expects to pass their conditions.
  double ExpectedShare(const JoinTree& tree, const JoinTree::Member& a, const JoinTree::Member& b);
  // By kept row.
  const std::vector<float>& ChancesOf(const FilteredTable& table);

  KeyJoiner& joiner_;
  std::map<
      std::tuple<const FilteredTable*, const FilteredTable*, std::vector<ColumnEquality>, uint64_t>,
      double>
      factors_;
  std::map<const FilteredTable*, std::vector<float>> chances_;
  std::map<std::pair<const SynopsisIndex*, ColumnId>, FilteredTable::Ptr> unfiltered_;
};

}  // namespace statstore::estimator
