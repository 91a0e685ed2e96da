// Bounds that hold whatever the filters pass, from exact row counts and counts of keys.
#pragma once

#include <optional>
#include <vector>

#include "estimator/plan/bound_plan.h"
#include "estimator/relation/join_condition.h"
#include "estimator/relation/synopsis_index.h"

namespace statstore::estimator {

// For a scan of exactly `rows` rows. `index` describes all the present rows of the table, or is
// null.
void BoundScan(const BoundPlan& scan, double rows, const SynopsisIndex* index, Relation& relation);

// For after a filter has fixed some columns to one value each.
void BoundFixedColumns(const std::vector<Expr>& conjuncts, Relation& relation);

// The most rows that agree on the columns, NULL aside. Infinite if nothing tells.
double MostRepeats(const std::vector<KeyFrequency>& frequencies,
                   const std::vector<ColumnId>& columns);

void BoundJoin(JoinType type, const JoinCondition& condition, const BySide<Relation>& inputs,
               const ColumnTable& columns, Relation& relation);

void BoundGroups(const std::vector<ColumnId>& groups, const Relation& input, Relation& relation);

}  // namespace statstore::estimator
