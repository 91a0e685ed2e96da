#pragma once

#include "analyze/formats/iceberg/manifests.h"

namespace statstore::analyze {

// Gives each data file the deletes that apply to it, and those their keys. `figures` may be null.
void AssignDeletes(const TableMetadata& table, const ManifestEntries& entries,
                   MetadataFigures* figures);

}  // namespace statstore::analyze
