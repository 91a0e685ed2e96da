// The index that finds partitions by the value of any key.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "storage/connection.h"

namespace statstore::storage {

struct IndexEntry {
  int64_t partition_id = 0;
  // Each is stored under its position.
  std::vector<std::string> sort_keys;
};

// The sort keys of one partition key from `low` to `high`, both included.
struct KeyRange {
  int64_t key_position = 0;
  std::string low;
  std::optional<std::string> high;  // Empty for no limit.
  auto operator<=>(const KeyRange&) const = default;
};

// The partitions that lie in any of the ranges.
using RangeUnion = std::vector<KeyRange>;

void AddToIndex(Connection& db, int64_t table_id, const std::vector<IndexEntry>& entries);
void RemoveFromIndex(Connection& db, int64_t table_id, const std::vector<IndexEntry>& entries);
void ClearIndex(Connection& db, int64_t table_id);

// The sorted names of the partitions in whichever of `choices` holds the fewest. Given unions that
// each hold every match of a filter, the result holds every match too.
std::vector<std::string> FindCandidateNames(Connection& db, int64_t table_id,
                                            const std::vector<RangeUnion>& choices);

}  // namespace statstore::storage
