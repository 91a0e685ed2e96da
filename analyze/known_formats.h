// The one place that chooses among the table formats.
#pragma once

#include "analyze/formats/table_format.h"
#include "client/client.h"

namespace statstore::analyze {

// Throws kUnsupported, naming the kind, for a table that no format reads: a view, or a Hudi or ACID
// table. The arguments must outlive the result.
std::unique_ptr<TableFormat> OpenFormat(FileSystems& file_systems, const wire::AnalysisPlan& plan);

// Describes the table that the files under `location`, or that one file, make. Throws Error, with
// the cause and the file, when they do not make one.
DiscoveredTable DiscoverTable(FileSystems& file_systems, const Location& location,
                              const std::string& catalog, const std::string& database,
                              const std::string& table_name, const CsvHints& csv = {});

// With the value "true", this table parameter asks for what follows.
inline constexpr const char* kPuffinParameter = "statstore.puffin";
// Whether the table's format has a place of its own for distinct counts.
bool TakesPuffin(const wire::Table& table);
// Commits there those of the pieces that were stored for `analyzed`. Returns the new file, if one
// was needed.
std::optional<Location> PublishPuffin(Client& client, FileSystems& file_systems,
                                      const wire::AnalysisPlan& analyzed);

}  // namespace statstore::analyze
