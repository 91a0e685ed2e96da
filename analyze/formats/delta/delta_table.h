#pragma once

#include "analyze/formats/snapshots/metadata_store.h"
#include "analyze/formats/snapshots/snapshot_log.h"

namespace statstore::analyze {

// At `version`, or else at the newest.
std::unique_ptr<SnapshotLog> OpenDeltaLog(const MetadataStore& store, const Location& root,
                                          std::optional<int64_t> version);

// Completes `found`, which has its names and its location. Returns false if there is no log there.
bool DiscoverDelta(const MetadataStore& store, const Location& root, DiscoveredTable& found);

}  // namespace statstore::analyze
