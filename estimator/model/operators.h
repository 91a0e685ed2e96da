// The operators above a scan. Each returns its rows, keys and bound, updates the estimates of its
// columns, and explains itself in `node`. The model counts the rows.
#pragma once

#include <optional>
#include <vector>

#include "estimator/model/row_model.h"

namespace statstore::estimator {

class Operators {
 public:
  Operators(RowModel& model, ColumnTable& columns) : model_(model), columns_(columns) {}

  Relation Filter(const std::vector<Expr>& conjuncts, Relation relation, EstimateNode& node);
  Relation Join(const BoundPlan& plan, const JoinCondition& condition,
                const BySide<Relation>& inputs, EstimateNode& node);
  // `is_read` says whether its rows are filtered, joined or grouped.
  Relation Aggregate(const BoundPlan& plan, Relation input, bool is_read, EstimateNode& node);

  Relation Values(const BoundPlan& plan, EstimateNode& node);
  Relation Project(const BoundPlan& plan, Relation relation, EstimateNode& node);
  Relation Union(const BoundPlan& plan, const std::vector<Relation>& inputs, EstimateNode& node);
  Relation Limit(const BoundPlan& plan, Relation relation, EstimateNode& node);

 private:
  void Compute(const ComputedColumn& computed, double rows);
  Relation Group(const BoundPlan& plan, const Relation& input, EstimateNode& node);
  Relation GroupBySets(const BoundPlan& plan, const Relation& input, EstimateNode& node);
  // Leaves the estimates of the columns as they are.
  double CountGroups(const std::vector<ColumnId>& groups, const Relation& input, Reasoning& why);
  // If the window function is a rank, describes it and adds what it guarantees.
  void Rank(const ComputedColumn& window, Relation& relation, Reasoning& why);

  RowModel& model_;
  ColumnTable& columns_;
};

}  // namespace statstore::estimator
