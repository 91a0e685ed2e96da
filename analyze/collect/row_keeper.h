#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "analyze/collect/row_access.h"
#include "stats/synopsis.h"

namespace statstore::analyze {

// Keeps every row of a small table or partition, in the order of its files, which packs best. It
// gives up for good once there are too many.
class RowKeeper {
 public:
  RowKeeper(std::vector<KeptColumn> columns, int64_t most_rows, int64_t most_bytes)
      : columns_(std::move(columns)), most_rows_(most_rows), most_bytes_(most_bytes) {}

  // `file_seed` is the same for all the batches of one file.
  void Add(const Batch& batch, uint64_t file_seed);
  void Merge(RowKeeper&& other);

  // Gives `synopsis` its whole columns, unless it gave up. Its columns are in the batches' order.
  void Finish(Synopsis& synopsis) &&;

 private:
  struct Run {
    // Its file and position, so that the result does not depend on how the work was divided.
    std::pair<uint64_t, uint64_t> place;
    size_t rows;
    std::vector<std::string> cells_by_column;
  };

  // Returns false if it has given up.
  bool Count(int64_t rows, int64_t bytes);

  std::vector<KeptColumn> columns_;
  int64_t most_rows_;
  int64_t most_bytes_;
  int64_t rows_ = 0;
  int64_t bytes_ = 0;
  std::vector<Run> runs_;
};

}  // namespace statstore::analyze
