// Turns a table's statistics and constraints into column estimates and keys.
#pragma once

#include <string>
#include <vector>

#include "estimator/bound_plan.h"
#include "estimator/estimator.h"
#include "estimator/relation.h"

namespace statstore::estimator {

// `positions` are the table's columns that the query reads, ascending. `stats` must outlive
// `columns`. What hides a key, or contradicts one, is added to `notes`.
Relation ScanRelation(const BoundPlan& scan, const std::vector<size_t>& positions,
                      const ScanStats& stats, Model model, ColumnTable& columns,
                      std::vector<std::string>& notes);

}  // namespace statstore::estimator
