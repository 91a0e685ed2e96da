#include "catalog/statistics/served_table.h"

#include "catalog/cache/aggregation.h"
#include "catalog/cache/shared_images.h"
#include "catalog/core/schema.h"
#include "catalog/state/bridge.h"
#include "storage/definition.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using storage::TableRecord;

constexpr int64_t kPartitionsToProbe = 32;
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
HiveFacts PartitionTotals(TableImage& image) {
  const TableRecord& table = image.table();
  const int64_t stale_through = table.provenance.stale_through_version;
  if (!image.complete()) {
    // Most tables without totals show it at once.
    SizeTally first;
    for (const auto& partition :
         storage::ListPartitionSummaries(image.db(), table.id, kPartitionsToProbe)) {
      first.Count(partition, 1);
    }
    if (!first.AllHaveRowsAfter(stale_through)) return {};
  }
  if (!image.Sizes().AllHaveRowsAfter(stale_through)) return {};
  HiveFacts facts{.size = image.Sizes().Total()};
  for (auto& [name, column] :
       Aggregate(image, image.known(), DataColumns(table.table), kHiveEngine).columns) {
    if (column.complete && column.oldest_version > stale_through) {
      facts.columns[name] = std::move(column.stats);
    }
  }
  for (size_t position = 0; position < image.Keys().size(); ++position) {
    if (auto stats = image.Keys()[position].Stats()) {
      facts.columns[table.table.partitionKeys[position].name] = std::move(*stats);
    }
  }
  return facts;
}

}  // namespace

std::shared_ptr<const wire::Table> ServeTable(Metastore& metastore, TableImage& image) {
  const TableRecord& table = image.table();
  if (auto cached = metastore.cache.Find(table)) return cached;
  const auto served = std::make_shared<wire::Table>(table.table);
  if (IsBridged(metastore, table.table)) {
    const HiveFacts facts =
        table.partitioned() ? PartitionTotals(image) : OwnFacts(image.db(), table);
    served->parameters =
        Translate(table.table.parameters, table.provenance, facts, AllColumns(table.table));
  }
  const size_t elements = served->parameters.size() + served->sd.cols.size();
  metastore.cache.Put(table, served,
                      sizeof(wire::Table) + storage::EncodeDefinition(*served).size() +
                          kBytesPerElement * elements);
  return served;
}

std::shared_ptr<const wire::Table> ServeTable(Metastore& metastore, Connection& db,
                                              const TableRecord& table) {
  std::shared_ptr<const wire::Table> served = metastore.cache.Find(table);
  if (!served) {
    ReadImage(metastore, db, table,
              [&](TableImage& image) { served = ServeTable(metastore, image); });
  }
  return served;
}

}  // namespace statstore::catalog
