#include "catalog/statistics/served_table.h"

#include "catalog/blocks/block_totals.h"
#include "catalog/core/schema.h"
#include "catalog/state/bridge.h"
#include "catalog/statistics/delta_commits.h"
#include "storage/definition.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using storage::TableRecord;

constexpr size_t kBytesPerElement = 128;

HiveFacts OwnFacts(Connection& db, const TableRecord& table) {
  HiveFacts facts{.size = CurrentSize(table.table.parameters, table.provenance)};
  if (facts.size.rows > 0) {
    storage::ScanStatistics(db, {.table_id = table.id, .engine = kHiveEngine},
                            [&](storage::StatisticsRecord& record) {
                              facts.columns[record.column] = std::move(record.stats);
                            });
  }
  return facts;
}

// Only what every partition has, and has had written since the data was last known to change.
HiveFacts FactsOfPartitions(Metastore& metastore, Connection& db, const TableRecord& table) {
  const int64_t stale_through = table.provenance.stale_through_version;
  const auto totals = ReadTotals(metastore, db, table, ReadBlockTree(db, table).root);
  const SizeTotals& sizes = totals->sizes;
  if (sizes.partitions == 0 || !sizes.rows() || sizes.oldest_count_version <= stale_through)
    return {};
  HiveFacts facts{.size = {sizes.rows(), sizes.bytes}};
  for (auto& [name, column] : totals->Aggregate(DataColumns(table.table))) {
    if (column.complete && column.oldest_version > stale_through) {
      facts.columns[name] = std::move(column.stats);
    }
  }
  for (size_t position = 0; position < totals->keys.size(); ++position) {
    if (auto stats = totals->keys[position].Stats(table, position)) {
      facts.columns[table.table.partitionKeys[position].name] = std::move(*stats);
    }
  }
  return facts;
}

std::shared_ptr<const wire::Table> FindServed(Metastore& metastore, const TableName& name) {
  const auto version =
      metastore.pool.ReadOnce([&](Connection& db) { return storage::FindTableVersion(db, name); });
  if (!version) return nullptr;
  if (auto cached = metastore.cache.Find(*version)) return cached;
  const VersionedCache<wire::Table>::Turn turn(metastore.cache, version->id);
  return metastore.pool.Read([&](Connection& db) {
    const auto table = storage::FindTable(db, name);
    return table ? ServeTable(metastore, db, *table) : nullptr;
  });
}

}  // namespace

std::shared_ptr<const wire::Table> ServeTable(Metastore& metastore, Connection& db,
                                              const TableRecord& table) {
  if (auto cached = metastore.cache.Find(table)) return cached;
  const auto served = std::make_shared<wire::Table>(table.table);
  if (IsBridged(metastore, table.table)) {
    const HiveFacts facts =
        table.partitioned() ? FactsOfPartitions(metastore, db, table) : OwnFacts(db, table);
    served->parameters =
        Translate(table.table.parameters, table.provenance, facts, AllColumns(table.table));
  }
  if (table.provenance.rows == stored::Source::STALE && MayBeOutdated(*served))
    WithdrawFigures(*served);
  const size_t elements = served->parameters.size() + served->sd.cols.size();
  metastore.cache.Put(table, served,
                      sizeof(wire::Table) + storage::EncodeDefinition(*served).size() +
                          kBytesPerElement * elements);
  return served;
}

std::shared_ptr<const wire::Table> FindTable(Metastore& metastore, const TableName& name) {
  auto table = FindServed(metastore, name);
  if (!table || !MayBeOutdated(*table) || ConfirmSnapshot(metastore, *table)) return table;
  const auto withdrawn = std::make_shared<wire::Table>(*table);
  WithdrawFigures(*withdrawn);
  return withdrawn;
}

}  // namespace statstore::catalog
