// The partitions whose directories have appeared, and of which nobody has told the catalog.
#pragma once

#include <vector>

#include "analyze/formats/table_format.h"
#include "client/client.h"
#include "warehouse/file_systems.h"

namespace statstore::analyze {

// Sorted by their directories.
NewPartitions FindNewPartitions(Client& client, FileSystems& file_systems,
                                const wire::AnalysisPlanRequest& table);

// For partitions with only their values and a location, which get the rest from the table.
enum class IfPresent { kFail, kPassOver };
void AddPartitions(Client& client, const wire::Table& table,
                   const std::vector<wire::Partition>& partitions, IfPresent if_present);

// Does both, and returns what it found.
NewPartitions AddNewPartitions(Client& client, FileSystems& file_systems,
                               const wire::AnalysisPlanRequest& table);

}  // namespace statstore::analyze
