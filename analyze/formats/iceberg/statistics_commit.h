#pragma once

#include "analyze/formats/snapshots/metadata_store.h"
#include "client/client.h"

namespace statstore::analyze {

// The plan has the metadata that was analyzed, and the pieces with their theta sketches. Commits
// their distinct counts as the statistics file of their snapshot. Returns that file, or nothing if
// the table has just these counts already, or no longer that snapshot. No other writer's commit is
// lost.
std::optional<Location> CommitPuffin(Client& client, const MetadataStore& store,
                                     const wire::AnalysisPlan& plan);

}  // namespace statstore::analyze
