// The plain model's joins.
#pragma once

#include "estimator/plan/bound_plan.h"
#include "estimator/relation/join_condition.h"

namespace statstore::estimator {

// Returns the join's rows, and updates the estimates of both inputs' columns. `known_rows` is an
// estimate that was made otherwise.
double ApplyJoin(const BoundPlan& join, const JoinCondition& condition,
                 const BySide<Relation>& inputs, ColumnTable& columns, Reasoning& why,
                 std::optional<double> known_rows);

}  // namespace statstore::estimator
