// The default model's aggregates, and the columns of a union in both models.
#pragma once

#include <vector>

#include "estimator/relation/relation.h"

namespace statstore::estimator {

// Returns how many groups `input` has, and updates the estimates of the grouping columns.
// `known_rows` is an estimate that was made otherwise.
double ApplyGrouping(const std::vector<ColumnId>& groups, const Relation& input,
                     ColumnTable& columns, Reasoning& why, std::optional<double> known_rows);

// Adds `rows` rows of `column` to the `rows_so_far` that `merged` describes.
void AppendToUnion(ColumnEstimate& merged, double rows_so_far, const ColumnEstimate& column,
                   double rows);

}  // namespace statstore::estimator
