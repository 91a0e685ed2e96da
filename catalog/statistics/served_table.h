// Tables and partitions as clients see them: what is stored, with the bridge's translations.
#pragma once

#include <vector>

#include "catalog/state/bridge.h"
#include "catalog/core/metastore.h"
#include "storage/partition_rows.h"

namespace statstore::catalog {

class TableImage;

// Views have no statistics, and engines take Iceberg's from its own metadata.
bool IsBridged(const Metastore& metastore, const wire::Table& table);

std::shared_ptr<const wire::Table> ServeTable(Metastore& metastore, TableImage& image);
// Goes through the caches, so `table` must be a committed version, and the one that `db` sees.
std::shared_ptr<const wire::Table> ServeTable(Metastore& metastore, storage::Connection& db,
                                              const storage::TableRecord& table);

// `columns` are the table's DataColumns. Any share of the table's rows is not yet laid over these.
Parameters ServedParameters(const Metastore& metastore, const storage::TableRecord& table,
                            const std::vector<SparkField>& columns,
                            const storage::PartitionRecord& partition);
std::vector<wire::Partition> ServePartitions(const Metastore& metastore,
                                             const storage::TableRecord& table,
                                             std::vector<storage::PartitionRecord> partitions);

// False once partitions have been added, dropped or counted since Spark analyzed the table.
bool SparkTotalsAreCurrent(const storage::TableRecord& table);

// These throw kNotFound.
storage::TableRecord RequireTable(storage::Connection& db, const TableName& name);
storage::TableRecord RequireLockedTable(storage::Connection& db, const TableName& name);
[[noreturn]] void ThrowNoSuchTable(const TableName& name);

// For an unpartitioned table this ends its analysis, unless that is of the same transaction.
void SaveTable(storage::Connection& db, storage::TableRecord& table);
// Records that the partitions' row counts are newer than the total that Spark keeps on the table.
void PreferPartitions(storage::Connection& db, storage::TableRecord& table);

}  // namespace statstore::catalog
