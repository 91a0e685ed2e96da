#include "analyze/known_formats.h"

#include "analyze/formats/hive/hive_folders.h"

namespace statstore::analyze {

std::unique_ptr<TableFormat> OpenFormat(FileSystems& file_systems, const wire::AnalysisPlan& plan) {
  return OpenHiveFolders(file_systems, plan);
}

DiscoveredTable DiscoverTable(FileSystems& file_systems, const Location& location,
                              const std::string& catalog, const std::string& database,
                              const std::string& table_name, const CsvHints& csv) {
  return DiscoverHiveFolders(file_systems, location, catalog, database, table_name, csv);
}

}  // namespace statstore::analyze
