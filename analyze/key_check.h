#pragma once

#include <vector>

#include "analyze/analyzer.h"

namespace statstore::analyze {

// Reads the keys' columns in all of a table's partitions together, and stores nothing. Returns, for
// each key, whether it has values and none of them twice. Throws if a file cannot be read.
std::vector<bool> CheckUnique(Client& client, FileSystems& file_systems,
                              const wire::AnalysisPlanRequest& table,
                              const std::vector<ColumnGroup>& keys, const Resources& resources);

}  // namespace statstore::analyze
