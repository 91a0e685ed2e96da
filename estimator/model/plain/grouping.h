// The plain model's aggregates.
#pragma once

#include <vector>

#include "estimator/relation/relation.h"

namespace statstore::estimator {

// Returns how many groups `input` has, and updates the estimates of the grouping columns.
// `known_rows` is an estimate that was made otherwise.
double ApplyGrouping(const std::vector<ColumnId>& groups, const Relation& input,
                     ColumnTable& columns, Reasoning& why, std::optional<double> known_rows);

}  // namespace statstore::estimator
