#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyze/formats/table_format.h"

namespace statstore::analyze {

struct DiscoveredPartitions {
  // Each is an int, a bigint or a date if that spells all its values the same way, or a string.
  std::vector<wire::FieldSchema> keys;
  // By directory, below the location. Empty if there are no keys.
  std::map<std::string, std::vector<std::string>> values;
};

// Throws kInvalidInput unless every file lies directly in key=value directories of the same keys.
DiscoveredPartitions DiscoverPartitions(const Listing& listing);

// As TableFormat::FindNewPartitions, below `root`. A directory whose value is not of its key's type
// is passed over.
NewPartitions FindPartitionFolders(FileSystems& file_systems, const Location& root,
                                   const std::vector<wire::FieldSchema>& keys,
                                   const TableFormat::IsKnown& is_known);

}  // namespace statstore::analyze
