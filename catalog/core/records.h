// Stored tables and partitions, and what their state means on this server.
#pragma once

#include "catalog/core/metastore.h"
#include "catalog/state/transition.h"
#include "storage/partition_rows.h"

namespace statstore::catalog {

// Throws kNotFound.
storage::TableRecord RequireTable(storage::Connection& db, const TableName& name);
[[noreturn]] void ThrowNoSuchTable(const TableName& name);

// An unpartitioned table, in the place of its only partition.
storage::PartitionRecord WholeTable(const storage::TableRecord& table);

// Views have no statistics, and engines take Iceberg's from its own metadata.
bool IsBridged(const Metastore& metastore, const wire::Table& table);

// False once partitions have been added, dropped or counted since Spark analyzed the table.
bool SparkTotalsAreCurrent(const storage::TableRecord& table);

// An analysis that an earlier version of the table wrote may describe other data.
inline int64_t OldestCurrentAnalysis(const storage::TableRecord& table) {
  return std::max(table.provenance.altered_version, table.provenance.stale_through_version);
}

// The share that is served as the partition's row count, if any is.
std::optional<int64_t> ServedShare(const Metastore& metastore, const storage::TableRecord& table,
                                   const storage::PartitionSummary& partition);

// These put the record's StatsState through Next, in memory. Writers use TableTransaction::Apply.
Consequences Advance(storage::TableRecord& table, event::Any event);
Consequences Advance(const storage::TableRecord& table, storage::PartitionRecord& partition,
                     event::Any event);

}  // namespace statstore::catalog
