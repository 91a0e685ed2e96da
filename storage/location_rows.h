#pragma once

#include <string>
#include <vector>

#include "storage/connection.h"

namespace statstore::storage {

// Objects whose locations do not count.
struct OwnObjects {
  // A table, with all of its partitions.
  int64_t table_id = 0;
  std::vector<int64_t> partition_ids;
};

// Those of `directory_keys` at or under which some other catalog, database, table or partition
// has its location, and those inside an external table's directory. An external table that spans
// whole databases does not count for that, or none of their tables could ever be deleted.
std::vector<std::string> FindOccupiedDirectories(Connection& db,
                                                 const std::vector<std::string>& directory_keys,
                                                 const OwnObjects& own = {});

}  // namespace statstore::storage
