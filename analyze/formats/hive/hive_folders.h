// Tables whose rows are those of all the files in their directories, or in their partitions'.
#pragma once

#include "analyze/formats/table_format.h"

namespace statstore::analyze {

// Throws as CheckReadable does. The arguments must outlive the result.
std::unique_ptr<TableFormat> OpenHiveFolders(FileSystems& file_systems,
                                             const wire::AnalysisPlan& plan);

// Completes `found`, which has its names and its location. Throws as DiscoverTable does.
void DiscoverHiveFolders(FileSystems& file_systems, const Location& location, const CsvHints& csv,
                         DiscoveredTable& found);

}  // namespace statstore::analyze
