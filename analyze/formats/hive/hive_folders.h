// Tables whose rows are those of all the files in their directories, or in their partitions'.
#pragma once

#include "analyze/formats/table_format.h"

namespace statstore::analyze {

// Throws as CheckReadable does. The arguments must outlive the result.
std::unique_ptr<TableFormat> OpenHiveFolders(FileSystems& file_systems,
                                             const wire::AnalysisPlan& plan);

// As DiscoverTable, in known_formats.h.
DiscoveredTable DiscoverHiveFolders(FileSystems& file_systems, const Location& location,
                                    const std::string& catalog, const std::string& database,
                                    const std::string& table_name, const CsvHints& csv);

}  // namespace statstore::analyze
