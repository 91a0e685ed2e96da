#pragma once

#include <optional>
#include <vector>

#include "storage/connection.h"
#include "storage/names.h"
#include "stored_types.h"

namespace statstore::storage {

struct ConstraintRecord {
  int64_t table_id = 0;
  TableName table;
  // For a foreign key.
  std::optional<int64_t> parent_id;
  TableName parent;
  stored::Constraint constraint;
};

// The constraints of a table and the foreign keys that refer to it, by table and name.
std::vector<ConstraintRecord> ListRelatedConstraints(Connection& db, int64_t table_id);

// Replaces a constraint of the same table and name. Only the records' ids say which tables.
void PutConstraints(Connection& db, const std::vector<ConstraintRecord>& records);
void DeleteConstraints(Connection& db, const std::vector<ConstraintRecord>& records);

}  // namespace statstore::storage
