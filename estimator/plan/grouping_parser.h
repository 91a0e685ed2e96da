#pragma once

#include <functional>

#include "estimator/plan/plan.h"
#include "estimator/sql/syntax_tree.h"

namespace statstore::estimator {

// Gives `select` its groups and grouping sets. `clause` is a SelectStmt's groupClause.
void ReadGroups(SyntaxNode clause, const std::function<Expr(SyntaxNode)>& read_expression,
                Plan::Select& select);

// Whether the node is the column that stands for a clause (see sql/clauses.h).
bool IsMarker(SyntaxNode node, std::string_view marker);

}  // namespace statstore::estimator
