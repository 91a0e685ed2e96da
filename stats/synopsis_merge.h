#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "stats/synopsis.h"

namespace statstore {

// A merge of some of a table's partitions, which a merge of more can take up. It is no synopsis of
// them, since nothing has been concluded yet about values that two of them may share.
struct PartialSynopsis {
  // What that conclusion needs to know of a column.
  struct Evidence {
    size_t parts_with_values = 0;
    // Of the partitions while those are disjoint, and else their hull.
    std::vector<std::pair<Cell, Cell>> ranges;
    bool disjoint = true;
    int64_t largest_error = 0;
    int64_t largest_cutoff = 0;
    // The listed keys of a column that is unique within each partition.
    std::vector<uint64_t> hashes;
    bool hashes_complete = true;

    template <typename Archive>
    void Transfer(Archive& archive) {
      archive(parts_with_values, ranges, disjoint, largest_error, largest_cutoff, hashes,
              hashes_complete);
    }
  };

  std::string Serialize() const;
  // Rejects damaged bytes and other format versions.
  static std::optional<PartialSynopsis> Parse(std::string_view bytes);

  Synopsis gathered;
  // For each of its columns.
  std::vector<Evidence> evidence;
};

// Combines the synopses of a table's partitions, in memory that hardly grows with their number.
// A column or group is in the result only if every partition that has rows has it. One that is
// unique only within each partition also gives a proved group, with the partition keys.
class SynopsisMerger {
 public:
  // `rows` is the total of all the parts to come. Give the partition keys only if no two parts have
  // equal values for them, as "1" and "01" are for a number.
  SynopsisMerger(int64_t rows, std::vector<std::string> partition_keys);
  ~SynopsisMerger();

  void Add(Synopsis part);
  void Add(PartialSynopsis parts);
  // Any of these ends the merge.
  Synopsis Finish() &&;
  // For parts that are no partitions. To be unique within each of them proves nothing.
  Synopsis FinishAsOne() &&;
  PartialSynopsis Suspend() &&;

 private:
  class Column;
  struct SampledRow {
    // Outliers have a negative one.
    double priority;
    float weight;
  };

  std::vector<size_t> ChooseRows(const Synopsis& part);
  // Gives `merged` its rows and weights, and returns the order of the sampled rows.
  std::vector<size_t> FinishSample(Synopsis& merged) const;

  const int64_t expected_rows_;
  const std::vector<std::string> partition_keys_;
  int64_t rows_ = 0;
  double sample_rate_ = 0;
  std::vector<SampledRow> sample_;
  std::vector<std::unique_ptr<Column>> columns_;
};

}  // namespace statstore
