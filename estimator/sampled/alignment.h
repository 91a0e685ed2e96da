// The keys of one join variable, lined up across the tables that it joins.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/lru_cache.h"
#include "estimator/sampled/synopsis_index.h"

namespace statstore::estimator {

// It depends on the tables alone and not on the query. It holds the keys that may occur in all of
// them: each heavy one for itself, and light ones as a sample.
struct Alignment {
  struct Member {
    // By key. A count that the table does not list is imputed from keys of similar weight.
    std::vector<float> counts;
    // The chance that the count is not 0.
    std::vector<float> presence;
    // The sampled rows that have the key, and how many of them are not outliers.
    std::vector<float> seen;
    std::vector<float> uniform;
    // By sampled row: its key, or one of the three places below.
    std::vector<uint32_t> place_of_row;
    // The rows that are not outliers at each of those three.
    std::array<double, 3> uniform_elsewhere{};
    // The table's rows whose keys are not heavy.
    double light_rows = 0;
  };

  // For filters on the key's own columns.
  struct KeyColumn {
    ColumnType type;
    std::vector<Cell> cells;
    std::vector<const Cell*> dictionary;
    std::vector<uint32_t> codes;
  };

  static constexpr size_t kBands = 40;

  size_t size() const { return weights.size(); }
  // A light key that is not in the sample of keys.
  size_t unsampled_place() const { return size(); }
  size_t unmatched_place() const { return size() + 1; }
  size_t null_place() const { return size() + 2; }
  size_t ApproximateBytes() const;

  // How many keys each stands for.
  std::vector<float> weights;
  // The heavy keys come first.
  size_t heavy = 0;
  // Grows with the logarithm of the key's rows in the unfiltered join.
  std::vector<uint8_t> bands;
  std::vector<Member> members;
  std::vector<KeyColumn> columns;
};

struct AlignedTable {
  const SynopsisIndex* index;
  const KeyIndex* key;
};

using AlignmentCache = LruCache<std::string, Alignment>;

// The keys have the same cells. `cache` may be null.
std::shared_ptr<const Alignment> Align(const std::vector<AlignedTable>& tables, AlignmentCache* cache);

}  // namespace statstore::estimator
