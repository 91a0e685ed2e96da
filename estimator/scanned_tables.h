#pragma once

#include <set>
#include <string>

#include "estimator/plan/plan.h"
#include "estimator/relation/answer.h"

namespace statstore::estimator {

// The tables and views that the plan reads outside its expressions, so that a source can look them
// up together.
TableNames ScannedTables(const Plan& plan, const std::string& default_database);

}  // namespace statstore::estimator
