#pragma once

#include <memory>
#include <string>
#include <vector>

#include "stats/synopsis.h"

namespace statstore {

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
  Synopsis Finish() &&;

 private:
  class Column;
  struct SampledRow {
    // Outliers have a negative one.
    double priority;
    float weight;
  };

  std::vector<size_t> ChooseRows(const Synopsis& part);

  const int64_t expected_rows_;
  const std::vector<std::string> partition_keys_;
  int64_t rows_ = 0;
  double sample_rate_ = 0;
  std::vector<SampledRow> sample_;
  std::vector<std::unique_ptr<Column>> columns_;
};

}  // namespace statstore
