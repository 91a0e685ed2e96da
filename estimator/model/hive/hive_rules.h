// The row counts of Hive 4's cost-based optimizer, flaws included, so that a user can see what Hive
// would assume. These are counterparts of ApplyFilter, ApplyJoin and ApplyGrouping.
#pragma once

#include <vector>

#include "estimator/plan/bound_plan.h"
#include "estimator/relation/join_condition.h"

namespace statstore::estimator {

void ApplyHiveFilter(const std::vector<Expr>& conjuncts, Relation& relation, ColumnTable& columns,
                     Reasoning& why);

double ApplyHiveJoin(const BoundPlan& join, const JoinCondition& condition,
                     const BySide<Relation>& inputs, ColumnTable& columns, Reasoning& why);

double ApplyHiveGrouping(const std::vector<ColumnId>& groups, const Relation& input,
                         ColumnTable& columns, Reasoning& why);

}  // namespace statstore::estimator
