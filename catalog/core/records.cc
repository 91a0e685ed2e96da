#include "catalog/core/records.h"

#include "catalog/core/schema.h"
#include "common/calendar.h"
#include "storage/statistics_rows.h"

namespace statstore::catalog {

using storage::Connection;
using storage::TableRecord;

void ThrowNoSuchTable(const TableName& name) {
  throw Error(ErrorCode::kNotFound, "{} table not found", name.ToString());
}

TableRecord RequireTable(Connection& db, const TableName& name) {
  auto table = storage::FindTable(db, name);
  if (!table) ThrowNoSuchTable(name);
  return std::move(*table);
}

storage::PartitionRecord WholeTable(const TableRecord& table) {
  storage::PartitionRecord whole;
  whole.id = storage::kTableLevel;
  whole.size = CurrentSize(table.table.parameters, table.provenance);
  whole.partition.parameters = table.table.parameters;
  whole.provenance = table.provenance;
  return whole;
}

bool IsBridged(const Metastore& metastore, const wire::Table& table) {
  return metastore.options.bridge && !IsView(table) && !IsIceberg(table);
}

bool SparkTotalsAreCurrent(const TableRecord& table) {
  return !table.partitioned() || table.provenance.rows == stored::Source::SPARK;
}

std::optional<int64_t> ServedShare(const Metastore& metastore, const TableRecord& table,
                                   const storage::PartitionSummary& partition) {
  const bool served = partition.share_of_rows && IsBridged(metastore, table.table) &&
                      table.table.parameters.contains(kSparkNumRows);
  return served ? partition.share_of_rows : std::nullopt;
}

Consequences Advance(TableRecord& table, event::Any event) {
  using enum Occasion::Owner;
  auto [state, consequences] = Next(
      {std::move(table.table.parameters), std::move(table.provenance)},
      {table.partitioned() ? kPartitionedTable : kUnpartitionedTable, table.version, NowSeconds()},
      std::move(event));
  table.table.parameters = std::move(state.parameters);
  table.provenance = std::move(state.provenance);
  return std::move(consequences);
}

Consequences Advance(const TableRecord& table, storage::PartitionRecord& partition,
                     event::Any event) {
  auto [state, consequences] =
      Next({std::move(partition.partition.parameters), std::move(partition.provenance),
            partition.rows_version, partition.share_of_rows},
           {Occasion::Owner::kPartition, table.version, NowSeconds()}, std::move(event));
  partition.size = CurrentSize(state.parameters, state.provenance);
  partition.partition.parameters = std::move(state.parameters);
  partition.provenance = std::move(state.provenance);
  partition.rows_version = state.rows_version;
  partition.share_of_rows = state.share_of_rows;
  return std::move(consequences);
}

}  // namespace statstore::catalog
