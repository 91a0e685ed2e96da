#pragma once

#include <set>
#include <string>

#include "estimator/plan/bound_plan.h"

namespace statstore::estimator {

// Resolves names, expands views, folds constants and turns IN and EXISTS into joins. Throws
// kNotFound for an unknown table, and kInvalidInput for a bad name or an exceeded limit.
// Each subquery or table that `join_inputs` names stays one input of the join that reads it.
BoundQuery Bind(const Plan& plan, const std::string& default_database, SchemaSource& source,
                const std::set<std::string>& join_inputs = {});

}  // namespace statstore::estimator
