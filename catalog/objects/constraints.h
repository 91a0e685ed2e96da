// Constraints are recorded for engines and the estimator to rely on. Nothing checks the data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/core/metastore.h"
#include "storage/constraint_rows.h"

namespace statstore::catalog {

// The rows must all be about one table. An unnamed constraint is given a name.
void AddConstraints(Metastore& metastore, const TableName& table,
                    const wire::SQLAllTableConstraints& rows);
// The same, within a transaction that has locked the table.
void DeclareConstraints(storage::Connection& db, const storage::TableRecord& table,
                        const wire::SQLAllTableConstraints& rows);

// Foreign keys that refer to a dropped key go with it.
void DropConstraint(Metastore& metastore, const TableName& table, const std::string& name);

enum class Direction { kDeclaredOn, kReferringTo };

// An unknown table has none.
std::vector<storage::ConstraintRecord> GetConstraints(Metastore& metastore, const TableName& table,
                                                      Direction direction = Direction::kDeclaredOn);

// Follows a renamed column, and drops the constraints of dropped ones.
void AdaptConstraints(storage::Connection& db, const storage::TableRecord& old,
                      const wire::Table& changed);

}  // namespace statstore::catalog
