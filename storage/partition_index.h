// The index that finds partitions by the value of any key.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "storage/connection.h"
#include "storage/key_range.h"

namespace statstore::storage {

struct IndexEntry {
  int64_t partition_id = 0;
  // Each is stored under its position.
  std::vector<std::string> sort_keys;
};

void AddToIndex(Connection& db, int64_t table_id, const std::vector<IndexEntry>& entries);
void RemoveFromIndex(Connection& db, int64_t table_id, const std::vector<IndexEntry>& entries);
void ClearIndex(Connection& db, int64_t table_id);

// The sorted names of the partitions in whichever of `choices` holds the fewest. Given unions that
// each hold every match of a filter, the result holds every match too.
std::vector<std::string> FindCandidateNames(Connection& db, int64_t table_id,
                                            const std::vector<RangeUnion>& choices);

}  // namespace statstore::storage
