// Joins the tables that are kept whole. One that meets the others on a single key is folded into a
// neighbour, each of whose rows then counts as often as it has partners. For a join of whole tables
// that has no cycle, one table remains, and its rows are the exact result.
#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "estimator/model/synopsis/equal_columns.h"
#include "estimator/model/synopsis/fan_out.h"

namespace statstore::estimator {

// Some of a block's tables, as a join that is partly done.
struct FoldedJoin {
  // In the block's order. Only those in `rest` matter.
  std::vector<FilteredTable::Ptr> tables;
  EqualColumns equal;
  TableSet rest;

  // Whether another table of the rest has all that joins this one to them.
  bool IsLeaf(size_t table, size_t neighbour) const;
};

// Remembers what it has computed, for the many overlapping joins of one query.
class Folder {
 public:
  enum class Goal {
    kRows,
    // A row of a pinned table counts once if it has any partner.
    kMatches,
  };

  explicit Folder(const ColumnTable& columns) : columns_(columns) {}

  // The join of the tables `within`, each with the conditions that the others imply for it.
  FoldedJoin Start(const JoinBlock& block, TableSet within);
  // The same with only what is certain, so that the tables' most_rows stay true.
  FoldedJoin StartCertain(const JoinBlock& block, TableSet within);

  // Folds all that it can but the `pinned` tables.
  FoldedJoin Fold(FoldedJoin join, TableSet pinned = 0, Goal goal = Goal::kRows);

 private:
  using Ptr = FilteredTable::Ptr;
  // A table on one of its keys. Holding the table keeps its address from being used again.
  using Side = std::pair<Ptr, const KeyIndex*>;

  FoldedJoin Start(const JoinBlock& block, const std::vector<ColumnEquality>& equalities,
                   TableSet within);
  void Spread(const JoinBlock& block, const EqualColumns::Member& from,
              const EqualColumns::Member& to, FoldedJoin& join);
  Ptr Narrow(const Ptr& table, const Expr& condition);

  // The table under its conditions that read the key alone. Null without any.
  Ptr ByKey(const Side& side);
  // By the key's number.
  std::span<const float> RowsByKey(const Side& side, Goal goal);
  const FanOut& FanOutOf(const Side& host, const Side& leaf, Goal goal);
  Ptr Absorb(const Side& host, const Side& leaf, Goal goal);
  // `fan_out` takes the number of a row's key.
  template <typename Lookup>
  std::shared_ptr<FilteredTable> Multiply(const Side& host, const Lookup& fan_out);

  const ColumnTable& columns_;
  // What is remembered, and about how large that is.
  struct Memory {
    std::map<Ptr, std::vector<std::pair<Expr, Ptr>>> narrowed;
    std::map<std::pair<const SynopsisIndex*, ColumnId>, Ptr> unfiltered;
    std::map<std::pair<Side, Goal>, std::vector<float>> rows_by_key;
    std::map<std::tuple<Side, Side, Goal>, FanOut> fan_outs;
    std::map<std::tuple<Side, Side, Goal>, Ptr> absorbed;
    size_t bytes = 0;
  } memory_;
  std::vector<uint32_t> spare_rows_;
  std::vector<float> spare_chances_;
};

}  // namespace statstore::estimator
