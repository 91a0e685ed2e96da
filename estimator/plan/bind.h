#pragma once

#include <string>

#include "estimator/plan/bound_plan.h"

namespace statstore::estimator {

// Resolves names, expands views, folds constants and turns IN and EXISTS into joins. Throws
// kNotFound for an unknown table, and kInvalidInput for a bad name or an exceeded limit.
BoundQuery Bind(const Plan& plan, const std::string& default_database, SchemaSource& source);

}  // namespace statstore::estimator
