// SQL, as Hive and Spark users write it, to plans. Safe to call from many threads.
//
// Malformed text and text beyond query_limits.h throw kInvalidInput. Well-formed SQL that the
// estimator does not cover throws kUnsupported.
#pragma once

#include <string_view>

#include "estimator/plan/plan.h"

namespace statstore::estimator {

// A query, or a table's name, which stands for SELECT * from it.
PlanPtr ParseQuery(std::string_view sql);

// One entry of a select list: "price * 2 AS doubled", or "a = b".
SelectItem ParseSelectItem(std::string_view sql);

}  // namespace statstore::estimator
