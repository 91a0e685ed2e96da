#pragma once

#include "estimator/model/key_rules.h"
#include "estimator/model/scan.h"
#include "estimator/relation/join_condition.h"

namespace statstore::estimator {

// A way of counting the rows of each operator. One serves one query. Each operator's function
// updates the estimates of the columns that it reads, and says in `why` how it counted. What is the
// same in every model, such as keys and upper bounds, is left to Operators.
class RowModel {
 public:
  // The statistics of one column of a scan.
  struct ScannedColumn {
    const ScanInputs& scan;
    const ScanStats::Column& known;
    bool is_partition_key = false;
    // The rows that the statistics describe.
    int64_t rows = 0;
  };

  virtual ~RowModel() = default;

  // Whether it goes by all that is guaranteed: synopses, upper bounds, constraints without RELY,
  // and what equal and fixed columns imply for keys. Hive's optimizer knows none of those.
  virtual bool uses_guarantees() const = 0;

  // Gives the column its distinct count and distribution.
  virtual void ReadColumn(const ScannedColumn& scanned, ColumnEstimate& column) = 0;
  virtual KeyVerdict JudgeKey(const ScannedColumn& scanned) = 0;
  // `relation` is a scan of the partitions that pass `pruning`.
  virtual void Scan(const BoundPlan& /*scan*/, const ScanInputs& /*inputs*/,
                    const std::vector<Expr>& /*pruning*/, Relation& /*relation*/,
                    Reasoning& /*why*/) {}

  virtual void Filter(const std::vector<Expr>& conjuncts, Relation& relation, Reasoning& why) = 0;
  // Sets the rows of `result`, which comes with its upper bound.
  virtual void Join(const BoundPlan& join, const JoinCondition& condition,
                    const BySide<Relation>& inputs, Relation& result, Reasoning& why) = 0;
  // Returns the number of groups.
  virtual double Group(const std::vector<ColumnId>& groups, const Relation& input,
                       Reasoning& why) = 0;
  virtual void Limit(double count, double offset, Relation& relation, Reasoning& why) = 0;
  // Hears of a column that is computed for each of `rows` rows.
  virtual void Compute(ColumnEstimate& /*column*/, double /*rows*/) {}

  // These three only keep the model_state, where the rows are known already. Define hears what
  // columns mean. Summarize is called for an aggregate whose rows are filtered, joined or grouped.
  virtual void Define(const std::vector<ComputedColumn>& /*computed*/, Relation& /*relation*/) {}
  virtual void Summarize(const BoundPlan& /*aggregate*/, const Relation& /*input*/,
                         Relation& /*result*/) {}
  virtual void Union(const BoundPlan& /*plan*/, const std::vector<Relation>& /*inputs*/,
                     Relation& /*result*/) {}

  // For an inner join with this `model_state`, which must outlive the result, and whose inputs have
  // these columns.
  virtual SubjoinModel Subjoins(const std::any& /*model_state*/,
                                const std::vector<std::vector<ColumnId>>& /*inputs*/) {
    return {};
  }
};

}  // namespace statstore::estimator
