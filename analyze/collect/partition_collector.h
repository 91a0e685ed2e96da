#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyze/collect/column_collector.h"
#include "analyze/collect/recipe.h"
#include "analyze/collect/row_keeper.h"
#include "analyze/collect/row_sampler.h"
#include "analyze/collect/theta_collector.h"

namespace statstore::analyze {

struct CollectedPartition {
  // In the recipe's order. Their synopses have moved into `synopsis`.
  std::vector<CollectedColumn> columns;
  Synopsis synopsis;
};

// Gathers what a recipe asks for from some of a partition's rows. Collectors that were made alike
// can be merged. Not safe for concurrent use.
class PartitionCollector {
 public:
  // `recipe` must outlive it. `key_values` are the partition's, and `share` is its part of the
  // table. Its files have `file_bytes`. It keeps to about `memory_bytes`.
  PartitionCollector(const Recipe& recipe, const std::vector<std::optional<Cell>>& key_values,
                     double share, int64_t file_bytes, int64_t memory_bytes);

  // `file_seed` is the same for all the batches of one file.
  void Add(const Batch& batch, uint64_t file_seed);
  void Merge(PartitionCollector&& other);
  CollectedPartition Finish(int64_t rows) &&;

 private:
  struct Group {
    // A column's place in the recipe, or a partition key's value as a tuple's member.
    std::vector<std::variant<size_t, std::string>> members;
    bool always_null = false;
    ColumnCollector tuples;
  };

  void AddTuples(const Batch& batch, Group& group);

  const Recipe& recipe_;
  SynopsisBudget budget_;
  std::vector<ColumnCollector> columns_;
  std::vector<Group> groups_;
  // By the column's place.
  std::map<size_t, ThetaCollector> thetas_;
  std::optional<RowKeeper> keeper_;
  std::optional<RowSampler> sampler_;
  // The columns of the last batch.
  size_t band_begin_ = 0;
  size_t band_end_ = 0;
};

}  // namespace statstore::analyze
