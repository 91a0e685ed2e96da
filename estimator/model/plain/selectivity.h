// The plain model's filters. Conditions on one column combine exactly; columns are independent.
#pragma once

#include <vector>

#include "estimator/relation/relation.h"

namespace statstore::estimator {

// The share of rows for which all the conjuncts are true.
double Selectivity(const std::vector<Expr>& conjuncts, const ColumnTable& columns, Reasoning& why);

// Reduces the rows of `relation`, and narrows its columns and keys. `known_rows` is an estimate
// that was made otherwise.
void ApplyFilter(const std::vector<Expr>& conjuncts, Relation& relation, ColumnTable& columns,
                 Reasoning& why, std::optional<double> known_rows);

}  // namespace statstore::estimator
