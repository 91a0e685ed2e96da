// The default model's joins.
#pragma once

#include "estimator/bound_plan.h"
#include "estimator/join_condition.h"

namespace statstore::estimator {

// Returns the join's rows, and updates the estimates of both inputs' columns.
double ApplyJoin(const BoundPlan& join, const JoinCondition& condition,
                 const BySide<Relation>& inputs, ColumnTable& columns, Reasoning& why);

}  // namespace statstore::estimator
