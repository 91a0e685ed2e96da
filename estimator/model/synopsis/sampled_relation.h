// An operator's rows, described in terms of the synopses of the tables beneath it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "estimator/model/synopsis/key_join.h"
#include "estimator/plan/bound_plan.h"
#include "estimator/relation/join_condition.h"

namespace statstore::estimator {

// An inner join of filtered tables. Tables without a synopsis show only in its factor.
struct JoinBlock {
  // What an OR across tables requires of one of them.
  struct Implied {
    std::shared_ptr<const Expr> condition;
    std::vector<ColumnId> columns_of_or;
  };

  const IndexedColumn* Column(ColumnId id) const;
  TableSet AllTables() const { return (TableSet{1} << tables.size()) - 1; }
  // The number of tables if none has it.
  size_t OwnerOf(ColumnId id) const;
  // Nothing if some column is in none.
  std::optional<TableSet> OwnersOf(const std::vector<ColumnId>& ids) const;
  // In terms of the tables' columns, as far as it can be.
  Expr Resolve(const Expr& expr) const;

  // Of the join of `within` alone, without the factor.
  double Rows(KeyJoiner& joiner, TableSet within,
              KeyJoiner::Effort effort = KeyJoiner::Effort::kCareful) const;

  std::vector<FilteredTable::Ptr> tables;
  std::vector<ColumnEquality> equalities;
  std::vector<Residual> residuals;
  double factor = 1;
  // The columns that an outer join has filled with NULL, ascending.
  std::vector<ColumnId> padded;
  // Remembers the rows of all the tables. Reset by every change but one of the factor.
  mutable std::optional<double> unscaled_rows;
  // Those of the equalities on which every engine agrees with the cells.
  std::vector<ColumnEquality> sure_equalities;
  std::vector<Implied> implied;
  // The columns that are computed, or that a union has renamed. Each is resolved.
  std::map<ColumnId, std::shared_ptr<const Expr>> definitions;
  // Whether a condition has read a column that is a constant, and so may rest on another table than
  // those that it now filters.
  bool has_inlined_constant = false;
};

// The rows are those of its blocks together. An outer join has a block for the rows that match, and
// one for each side whose other rows it keeps.
struct SampledRelation {
  std::vector<JoinBlock> blocks;
};

// The operators. Each must see the columns as they are before the plain rule for the operator has
// changed them.
class SampledOperators {
 public:
  SampledOperators(const ColumnTable& columns, AlignmentCache* cache,
                   KeyJoiner::Effort effort = KeyJoiner::Effort::kCareful)
      : columns_(columns), joiner_(columns, cache), effort_(effort) {}

  KeyJoiner& joiner() { return joiner_; }

  // The scan has `rows` rows, in the partitions that pass `pruning`.
  SampledRelation Scan(const BoundPlan& scan, const SynopsisIndex& index,
                       const std::vector<Expr>& pruning, double rows);
  SampledRelation Filter(SampledRelation input, const std::vector<Expr>& conjuncts, Reasoning& why);
  // Nothing for a join that the synopses cannot describe.
  std::optional<SampledRelation> Join(const BoundPlan& join, const SampledRelation& left,
                                      const SampledRelation& right,
                                      const BySide<const Relation*>& inputs, Reasoning& why);

  double Rows(const JoinBlock& block);
  double Rows(const SampledRelation& relation);
  // Makes it stand for this many rows, which were estimated otherwise. False if it has none.
  bool Scale(SampledRelation& relation, double rows);

 private:
  enum class Outcome { kApplied, kNoRows, kUnknownEquality };

  // With kUnknownEquality, the plain rules for joins know more than the block does.
  Outcome Apply(JoinBlock& block, const std::vector<Expr>& conjuncts, Reasoning& why);
  // For a resolved condition on several tables. False unless it can be a key of their join.
  bool Equate(JoinBlock& block, const Expr& condition);
  void AddResidual(JoinBlock& block, Expr condition, const Expr& written, Reasoning& why);
  // The rows of `kept` that have a match in `other`, or that have none. False if it cannot tell.
  bool KeepByMatch(JoinBlock& kept, const JoinBlock& other, const BoundPlan& join, bool matching,
                   Reasoning& why);

  const ColumnTable& columns_;
  KeyJoiner joiner_;
  KeyJoiner::Effort effort_;
  // For join keys that are computed. No column of a query has such an id.
  ColumnId next_derived_ = SIZE_MAX / 2;
};

}  // namespace statstore::estimator
