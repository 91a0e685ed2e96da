// Turns the expressions of a syntax tree into Expr.
#pragma once

#include <functional>
#include <string_view>

#include "estimator/expr/expression.h"
#include "estimator/sql/syntax_tree.h"

namespace statstore::estimator {

// Turns the body of a SelectStmt into a plan.
using SubqueryReader = std::function<PlanPtr(SyntaxNode)>;

Expr ReadExpression(SyntaxNode node, const SubqueryReader& read_subquery,
                    Dialect dialect = Dialect::kDefault);

[[noreturn]] void ThrowUnsupportedSql(std::string_view what);

}  // namespace statstore::estimator
