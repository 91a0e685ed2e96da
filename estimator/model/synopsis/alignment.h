// The keys of one join variable, lined up across the tables that it joins.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/lru_cache.h"
#include "estimator/relation/synopsis_index.h"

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
    std::vector<uint32_t> keys_seen_twice;
    std::vector<uint32_t> place_of_row;
    // The sampled rows that are not outliers. The last region is that of NULL.
    std::vector<float> uniform_by_region;
    // The table's rows whose keys are not heavy, and by region the share of them that may join.
    double light_rows = 0;
    double mean_light_count = 1;
    std::vector<float> matched_by_region;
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
  // A sampled row's place is its key, or one of these. The last place is that of NULL.
  size_t UnsampledPlace(size_t region) const { return size() + region; }
  size_t UnmatchedPlace(size_t region) const { return size() + regions + region; }
  size_t places() const { return size() + 2 * regions + 1; }
  size_t ApproximateBytes() const;

  // How many keys each stands for.
  std::vector<float> weights;
  // The heavy keys come first.
  size_t heavy = 0;
  // A key's band grows with the logarithm of its rows in the unfiltered join.
  struct BandRun {
    size_t band;
    size_t begin;
    size_t end;
  };
  std::vector<BandRun> band_runs;
  // The values of each of the key's first columns are cut into ranges. A region is a combination of
  // those.
  size_t ranges_per_column = 1;
  size_t regions = 1;
  std::vector<uint16_t> region_of_place;
  std::vector<Member> members;
  std::vector<KeyColumn> columns;
};

struct AlignedTable {
  const SynopsisIndex* index;
  const KeyIndex* key;
};

using AlignmentCache = LruCache<std::string, const Alignment>;

// The keys have the same cells. `cache` may be null.
std::shared_ptr<const Alignment> Align(const std::vector<AlignedTable>& tables,
                                       AlignmentCache* cache);

}  // namespace statstore::estimator
