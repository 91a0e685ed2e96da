// The partitions whose directories have appeared, and of which nobody has told the catalog.
#pragma once

#include <vector>

#include "client/client.h"
#include "warehouse/file_systems.h"

namespace statstore::analyze {

// Sorted by their directories. They have only their values and a location.
std::vector<wire::Partition> FindNewPartitions(Client& client, FileSystems& file_systems,
                                               const wire::AnalysisPlanRequest& table);

// For partitions like those, which get the rest from the table.
enum class IfPresent { kFail, kPassOver };
void AddPartitions(Client& client, const wire::Table& table,
                   const std::vector<wire::Partition>& partitions, IfPresent if_present);

// Does both, and returns how many it found.
int64_t AddNewPartitions(Client& client, FileSystems& file_systems,
                         const wire::AnalysisPlanRequest& table);

}  // namespace statstore::analyze
