#pragma once

#include <optional>

#include "client/client.h"
#include "warehouse/file_systems.h"

namespace statstore::analyze {

// For after the analysis that `analyzed` was the plan of, whose recipe had theta sketches. Commits
// its distinct counts to the table, and returns their file if one was needed. The analysis stays
// current.
std::optional<Location> FinishWithPuffin(Client& client, FileSystems& file_systems,
                                         wire::AnalysisPlan analyzed);

}  // namespace statstore::analyze
