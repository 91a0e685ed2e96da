// Computes bound expressions, to fold constants and to prune partitions.
#pragma once

#include <functional>
#include <optional>

#include "estimator/expr/expression.h"

namespace statstore::estimator {

// A column's value, or nothing when it is not known.
using ColumnReader = std::function<std::optional<Value>(ColumnId)>;

// Follows SQL's three-valued logic. Gives nothing when the result cannot be told: an unknown
// function or column, an overflow, or a conversion on which engines disagree.
std::optional<Value> Evaluate(const Expr& expr, const ColumnReader& read);

// Whether Evaluate knows the outermost operator or function of `expr`.
bool IsEvaluableStep(const Expr& expr);

// For a pattern without escapes. `_` matches one byte.
bool MatchesLike(std::string_view text, std::string_view pattern);

}  // namespace statstore::estimator
