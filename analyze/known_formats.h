// The one place that chooses among the table formats.
#pragma once

#include "analyze/formats/table_format.h"

namespace statstore::analyze {

// Throws kUnsupported, naming the kind, for a table that no format reads: a view, or an Iceberg,
// Delta, Hudi or ACID table. The arguments must outlive the result.
std::unique_ptr<TableFormat> OpenFormat(FileSystems& file_systems, const wire::AnalysisPlan& plan);

// Describes the table that the files under `location`, or that one file, make. Throws Error, with
// the cause and the file, when they do not make one.
DiscoveredTable DiscoverTable(FileSystems& file_systems, const Location& location,
                              const std::string& catalog, const std::string& database,
                              const std::string& table_name, const CsvHints& csv = {});

}  // namespace statstore::analyze
