#include "estimator/plan/stats_source.h"

#include "stats/leaves.h"

namespace statstore::estimator {

void TableSchema::AddLeaves() {
  for (Leaf& leaf : LeavesOf(columns)) {
    columns.insert(columns.end() - static_cast<std::ptrdiff_t>(partition_key_count),
                   {.name = std::move(leaf.name),
                    .type = std::move(leaf.type),
                    .is_collated = columns[leaf.column].is_collated,
                    .leaf_of = leaf.column});
  }
}

}  // namespace statstore::estimator
