#include "catalog/statistics/delta_commits.h"

#include "catalog/core/schema.h"
#include "catalog/core/table_transaction.h"
#include "catalog/state/bridge.h"
#include "stats/basic_stats.h"
#include "stats/table_formats.h"

namespace statstore::catalog {
namespace {

// Nothing if the server does not see the log. Old commits are deleted, and so is a replaced log.
std::optional<bool> EndsAt(Warehouse& warehouse, const Location& table, int64_t version) try {
  const Location log = table.Child(kDeltaLog);
  if (warehouse.Exists(log.Child(DeltaCommitName(version + 1)))) return false;
  if (warehouse.Exists(log.Child(DeltaCommitName(version)))) return true;
  return warehouse.Exists(log) ? std::optional(false) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

bool MayBeOutdated(const wire::Table& served) {
  return served.parameters.contains(kSnapshotParameter) &&
         FormatOf(served.parameters) == FormatKind::kDelta;
}

bool ConfirmSnapshot(Metastore& metastore, const wire::Table& served) {
  const auto version = ReadCount(served.parameters, kSnapshotParameter);
  const auto location = DataLocation(served);
  if (!version || *version == INT64_MAX || !location) return false;
  const auto question = std::bind_front(EndsAt, std::ref(metastore.warehouse), *location, *version);
  const std::optional<bool> is_latest =
      location->is_local() ? question() : metastore.probes.Ask(location->authority(), question);
  if (is_latest != false) return is_latest.has_value();
  TableTransaction::Run(
      metastore, {{served.catName, served.dbName}, served.tableName},
      [&](TableTransaction& change) {
        if (ReadCount(change.table().table.parameters, kSnapshotParameter) != version) return;
        change.Apply(event::SnapshotCommitted{.is_counted = false});
      });
  return false;
}

void WithdrawFigures(wire::Table& served) {
  EraseSparkStats(served.parameters);
  for (const char* key :
       {kNumRows, kRawDataSize, kNumFiles, kTotalSize, kAccuracyParameter, kSnapshotParameter}) {
    served.parameters.erase(key);
  }
}

}  // namespace statstore::catalog
