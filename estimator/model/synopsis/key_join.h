// Sums a join key by key. Each table passes up, for each key, its rows that pass their filters
// times what they join beneath them. docs/estimator.md explains the method.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "estimator/model/synopsis/alignment.h"
#include "estimator/model/synopsis/join_tree.h"
#include "estimator/model/synopsis/key_rates.h"

namespace statstore::estimator {

class Folder;
class SampledPairs;

// Remembers what it has computed, for the many overlapping joins of one query.
class KeyJoiner {
 public:
  // A quick sum starts from one variable, and tries a residual once. A careful one averages the
  // sums from each, and tries it anew in each join.
  enum class Effort { kQuick, kCareful };
  // Of residuals, by the columns that they read.
  using Shares = std::map<std::vector<ColumnId>, std::optional<double>>;

  struct Matches {
    // For each passing sampled row.
    std::vector<float> chances;
    // Of the table's rows.
    double share = 0;
  };

  // `cache` may be null.
  KeyJoiner(const ColumnTable& columns, AlignmentCache* cache);

  // For the tables that are whole, and need no sum over keys.
  Folder& folder() { return *folder_; }
  // For what the sum misses.
  SampledPairs& pairs();
  // What quick sums remember. Null for careful ones.
  Shares* shares(Effort effort) { return effort == Effort::kQuick ? &shares_ : nullptr; }

  // A table is known by its address, so this keeps it alive.
  FilteredTable::Ptr Keep(FilteredTable table);
  void Keep(const FilteredTable::Ptr& table) { kept_.insert(table); }

  // The rows of the join of `tables`, which the tree connects.
  double Rows(const JoinTree& tree, TableSet tables, Effort effort = Effort::kCareful);

  // Which rows of `table` join any rows of the others in `tables`, if each such combination then
  // passes with `pair_chance`.
  Matches FindMatches(const JoinTree& tree, size_t table, TableSet tables, double pair_chance);

 private:
  // A variable, cut down to some tables.
  struct Meeting {
    const JoinTree::Variable* variable;
    std::vector<JoinTree::Member> members;
    std::shared_ptr<const Alignment> alignment;
  };
  struct KeySum {
    double rows = 0;
    // The keys whose terms were cut down, and by what factor.
    std::vector<std::pair<size_t, float>> discounts;
  };

  std::vector<Meeting> MeetingsOf(const JoinTree& tree, TableSet tables,
                                  std::optional<size_t> only_of = std::nullopt);
  const KeyRates& RatesOf(const JoinTree& tree, const Meeting& meeting, size_t member);
  const KeyRows& Message(const JoinTree& tree, TableSet tables, const Meeting& meeting,
                         size_t member, Effort effort);
  KeyRows ComputeMessage(const JoinTree& tree, TableSet beneath, const Meeting& meeting,
                         size_t member, Effort effort);
  const KeySum& SumAt(const JoinTree& tree, TableSet tables, const Meeting& root, Effort effort);

  const ColumnTable& columns_;
  AlignmentCache* cache_;
  Shares shares_;
  std::shared_ptr<Folder> folder_;
  std::shared_ptr<SampledPairs> pairs_;
  std::set<FilteredTable::Ptr> kept_;
  std::set<std::shared_ptr<const Alignment>> alignments_;
  std::map<std::tuple<const FilteredTable*, const Alignment*, size_t>, KeyRates> rates_;
  std::map<std::string, KeySum> sums_;
  std::map<std::string, KeyRows> messages_;
};

}  // namespace statstore::estimator
