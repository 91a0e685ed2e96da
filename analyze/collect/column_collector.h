#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analyze/collect/frequency_counter.h"
#include "analyze/collect/value_summary.h"
#include "analyze/readers/batch.h"
#include "stats/synopsis.h"

namespace statstore::analyze {

struct CollectedColumn {
  ColumnStats stats;
  // Whether Hive may answer count, min and max from `stats`.
  bool answerable = true;
  // Without its part of the row sample.
  ColumnSynopsis synopsis;
  // Empty unless the recipe wants it.
  std::string theta_sketch;
};

// Gathers the statistics of one column, or of a group's tuples. Not safe for concurrent use.
class ColumnCollector {
 public:
  // With a `capacity` of 0, only nulls, bounds, lengths and the distinct count are gathered.
  ColumnCollector(std::vector<SynopsisField> fields, const SynopsisBudget& budget, size_t capacity);

  void Add(const ColumnVector& column);
  // Lets go of the reader's dictionary.
  void Flush();
  void Merge(ColumnCollector&& other);

  bool MayBeUnique() const;
  CollectedColumn Finish(int64_t rows) &&;

 private:
  void AddBytes(std::string_view value, uint64_t hash, int64_t count);

  std::vector<SynopsisField> fields_;
  ColumnType type_;
  size_t quantile_points_;
  ValueSummary summary_;
  std::optional<FrequencyCounter> counter_;
  int64_t values_ = 0;
  int64_t trues_ = 0;
  int64_t total_length_ = 0;
  int64_t max_length_ = 0;

  // Values that come as codes are only tallied, until their dictionary ends.
  std::shared_ptr<const CellSpan> dictionary_;
  std::vector<int64_t> tallies_;
  size_t tallied_ = 0;
  std::string abbreviated_;
};

}  // namespace statstore::analyze
