#pragma once

#include "analyze/formats/listing.h"

namespace statstore::analyze {

// The files at any depth whose path below `location` has no segment that starts with "_" or ".".
// Nothing if the location does not exist. Throws kUnsupported, naming the format, for a directory
// of Iceberg, Delta, Hudi or Hive ACID.
std::optional<Listing> ListDataFiles(FileSystems& file_systems, const Location& location);

// The same, but throws kNotFound.
Listing RequireDataFiles(FileSystems& file_systems, const Location& location);

// The names of the directories right in it, sorted. None if it does not exist.
std::vector<std::string> ListDirectories(FileSystems& file_systems, const Location& location);

// Throws as ListDataFiles does for the markers that lie only beside a table's partitions.
void CheckTableRoot(FileSystems& file_systems, const Location& root);

}  // namespace statstore::analyze
