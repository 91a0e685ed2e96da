#pragma once

#include "estimator/model/synopsis/filtered_table.h"

namespace statstore::estimator {

// Whether every engine passes and fails the same rows of the table as TruthByRow does.
bool IsCertain(const Expr& condition, const FilteredTable& table);

// Whether every engine finds values of the two columns equal only if their cells are.
bool AreEqualByCell(const IndexedColumn& a, const IndexedColumn& b);

}  // namespace statstore::estimator
