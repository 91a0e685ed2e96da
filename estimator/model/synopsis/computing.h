// Runs a Formula over coded columns.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "estimator/expr/datum.h"
#include "estimator/expr/expression.h"
#include "estimator/relation/synopsis_index.h"

namespace statstore::estimator {

// Gives `take` the result for each of `rows` rows. Without `rows`, it does so for each code of the
// one column, NULL's included. `columns` are those that `expr` reads, ascending. Returns false,
// with nothing taken, if it cannot be computed or would take too long.
bool ComputeEach(const Expr& expr, std::span<const CodedColumn> columns, std::optional<size_t> rows,
                 const std::function<void(const Datum&)>& take);

// Whether the abbreviation of a long text is too little to tell the result.
bool NeedsWholeText(const Expr& expr);
bool HasAbbreviations(const CodedColumn& column);

}  // namespace statstore::estimator
