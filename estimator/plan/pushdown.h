#pragma once

#include "estimator/plan/bound_plan.h"

namespace statstore::estimator {

// Moves each filter as close to its scans as it can go, and makes join conditions of those that
// span tables. Inner joins keep their written order, except to avoid a cross product. An outer
// join whose padded rows would all be filtered out becomes the narrower join.
BoundPlan PushDownFilters(BoundPlan plan);

}  // namespace statstore::estimator
