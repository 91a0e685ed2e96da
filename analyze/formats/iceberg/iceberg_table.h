#pragma once

#include "analyze/formats/snapshots/metadata_store.h"
#include "analyze/formats/snapshots/snapshot_log.h"

namespace statstore::analyze {

// Throws kUnsupported if the table's parameters name no metadata file.
Location MetadataFileOf(const wire::Table& table);

std::unique_ptr<SnapshotLog> OpenIcebergLog(const MetadataStore& store, const Location& metadata);

// Completes `found`, which has its names. Returns false unless `location` is a metadata file or a
// table's directory.
bool DiscoverIceberg(const MetadataStore& store, const Location& location, DiscoveredTable& found);

}  // namespace statstore::analyze
