#pragma once

#include "estimator/plan/bound_plan.h"

namespace statstore::estimator {

// Fills in the query's `types`, and the `converted` columns of its unions.
void InferTypes(BoundQuery& query);

}  // namespace statstore::estimator
