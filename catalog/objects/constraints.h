// Constraints are recorded for engines and the estimator to rely on. Nothing checks the data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/core/table_transaction.h"
#include "storage/constraint_rows.h"

namespace statstore::catalog {

// The rows must all be about one table. An unnamed constraint is given a name.
void AddConstraints(Metastore& metastore, const TableName& table,
                    const wire::SQLAllTableConstraints& rows);
void DeclareConstraints(TableTransaction& change, const wire::SQLAllTableConstraints& rows);

// Foreign keys that refer to a dropped key go with it.
void DropConstraint(Metastore& metastore, const TableName& table, const std::string& name);

enum class Direction { kDeclaredOn, kReferringTo };

// An unknown table has none.
std::vector<storage::ConstraintRecord> GetConstraints(Metastore& metastore, const TableName& table,
                                                      Direction direction = Direction::kDeclaredOn);

// Follows a renamed column, and drops the constraints of dropped ones.
void AdaptConstraints(TableTransaction& change);

}  // namespace statstore::catalog
