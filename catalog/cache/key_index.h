#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "catalog/cache/slots.h"
#include "catalog/filter/partition_matcher.h"

namespace statstore::catalog {

// What storage/partition_index.h is in the database, for a table that is small and often filtered.
class PartitionKeyIndex {
 public:
  explicit PartitionKeyIndex(PartitionKeys keys) : keys_(std::move(keys)) {}

  // `sign` is 1 to add the partition, and -1 to take it out again.
  void Count(Slot slot, const std::string& name, int sign);
  // The partitions in whichever of the choices, of which there is at least one, holds the fewest.
  SlotSet Candidates(const std::vector<storage::RangeUnion>& choices) const;
  size_t ApproximateBytes() const;

 private:
  PartitionKeys keys_;
  // Position, sort key and slot.
  std::set<std::tuple<int64_t, std::string, Slot>> entries_;
};

}  // namespace statstore::catalog
