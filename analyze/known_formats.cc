#include "analyze/known_formats.h"

#include "analyze/formats/delta/delta_table.h"
#include "analyze/formats/hive/hive_folders.h"
#include "analyze/formats/iceberg/iceberg_table.h"
#include "analyze/formats/iceberg/statistics_commit.h"
#include "stats/table_formats.h"

namespace statstore::analyze {

std::unique_ptr<TableFormat> OpenFormat(FileSystems& file_systems, const wire::AnalysisPlan& plan) {
  const FormatKind kind = FormatOf(plan.table.parameters);
  if (kind == FormatKind::kHive || plan.table.tableType.ends_with("_VIEW"))
    return OpenHiveFolders(file_systems, plan);
  return OpenSnapshotTable(
      plan, [kind, &plan, store = MetadataStore(file_systems, {plan.allowed_roots})] {
        if (kind == FormatKind::kIceberg) return OpenIcebergLog(store, MetadataFileOf(plan.table));
        return OpenDeltaLog(store, Location::Parse(plan.table.sd.location),
                            plan.__isset.snapshot ? std::optional(plan.snapshot) : std::nullopt);
      });
}

DiscoveredTable DiscoverTable(FileSystems& file_systems, const Location& location,
                              const std::string& catalog, const std::string& database,
                              const std::string& table_name, const CsvHints& csv) {
  DiscoveredTable found = DiscoveredTable::At(location, catalog, database, table_name);
  const MetadataStore store(file_systems, {});
  if (!DiscoverDelta(store, location, found) && !DiscoverIceberg(store, location, found)) {
    DiscoverHiveFolders(file_systems, location, csv, found);
  }
  if (found.format != "CSV" && csv != CsvHints()) {
    throw Error(ErrorCode::kInvalidInput,
                "--no_header, --columns and --delimiter are for CSV, but {} holds {}",
                location.ToString(), found.format);
  }
  return found;
}

bool TakesPuffin(const wire::Table& table) {
  return FormatOf(table.parameters) == FormatKind::kIceberg;
}

std::optional<Location> PublishPuffin(Client& client, FileSystems& file_systems,
                                      const wire::AnalysisPlan& analyzed) {
  return CommitPuffin(client, MetadataStore(file_systems, {analyzed.allowed_roots}), analyzed);
}

}  // namespace statstore::analyze
