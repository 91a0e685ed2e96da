// Tables as clients see them: what is stored, with the bridge's translations.
#pragma once

#include <memory>

#include "catalog/core/records.h"

namespace statstore::catalog {

// Null for an unknown table.
std::shared_ptr<const wire::Table> FindTable(Metastore& metastore, const TableName& name);
// Goes through the caches, so `table` must be a committed version, and the one that `db` sees.
std::shared_ptr<const wire::Table> ServeTable(Metastore& metastore, storage::Connection& db,
                                              const storage::TableRecord& table);

// Makes a Delta table's statistics stale if its log has gone on, as FindTable does.
inline void NoticeCommits(Metastore& metastore, const TableName& name) {
  FindTable(metastore, name);
}

}  // namespace statstore::catalog
