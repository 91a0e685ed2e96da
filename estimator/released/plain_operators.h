#pragma once

#include <optional>
#include <vector>

#include "estimator/estimator.h"
#include "estimator/plan/bound_plan.h"
#include "estimator/relation/join_condition.h"

namespace statstore::estimator {

// Operators under the plain or the Hive model.
class PlainOperators {
 public:
  PlainOperators(Model model, ColumnTable& columns) : model_(model), columns_(columns) {}

  // `known_rows` is an estimate from synopses, which takes the place of the operator's own.
  Relation Filter(const std::vector<Expr>& conjuncts, Relation relation, EstimateNode& node,
                  std::optional<double> known_rows);
  Relation Join(const BoundPlan& plan, const JoinCondition& condition,
                const BySide<Relation>& inputs, EstimateNode& node,
                std::optional<double> known_rows);
  Relation Aggregate(const BoundPlan& plan, const Relation& input, EstimateNode& node,
                     std::optional<double> known_rows);

  Relation Values(const BoundPlan& plan, EstimateNode& node);
  Relation Project(const BoundPlan& plan, Relation relation, EstimateNode& node);
  Relation Union(const BoundPlan& plan, const std::vector<Relation>& inputs, EstimateNode& node);
  Relation Limit(const BoundPlan& plan, Relation relation, EstimateNode& node);

 private:
  const Model model_;
  ColumnTable& columns_;
};

}  // namespace statstore::estimator
