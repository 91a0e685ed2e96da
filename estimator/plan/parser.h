// SQL, as users of Hive, Spark and Trino write it, to plans. Safe to call from many threads.
//
// Malformed text and text beyond query_limits.h throw kInvalidInput. Well-formed SQL that the
// estimator does not cover throws kUnsupported.
#pragma once

#include <string_view>

#include "estimator/plan/plan.h"
#include "estimator/sql/lexer.h"

namespace statstore::estimator {

// A query, or a table's name, which stands for SELECT * from it. Of a CREATE ... AS or an INSERT,
// it is the query that gives the rows.
PlanPtr ParseQuery(std::string_view sql, Dialect dialect = Dialect::kDefault);

// One entry of a select list: "price * 2 AS doubled", or "a = b".
SelectItem ParseSelectItem(std::string_view sql, Dialect dialect = Dialect::kDefault);

}  // namespace statstore::estimator
