// The default model's filters. Conditions on one column combine exactly; columns are independent.
#pragma once

#include <vector>

#include "estimator/relation.h"

namespace statstore::estimator {

// The share of rows for which all the conjuncts are true.
double Selectivity(const std::vector<Expr>& conjuncts, const ColumnTable& columns, Reasoning& why);

// Reduces the rows of `relation`, and narrows its columns and keys.
void ApplyFilter(const std::vector<Expr>& conjuncts, Relation& relation, ColumnTable& columns,
                 Reasoning& why);

}  // namespace statstore::estimator
