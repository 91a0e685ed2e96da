#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "analyze/readers/batch.h"
#include "stats/synopsis.h"

namespace statstore::analyze {

// Draws a uniform sample of rows, and keeps the rows with the largest numbers beside it. In a table
// of entities, those tend to be the parents of other tables' heavy keys. A row's chance follows
// from its file and position, so the sample does not depend on how the work was divided.
class RowSampler {
 public:
  struct Column {
    // Its place in the batches that start at column 0.
    size_t index;
    ColumnType type;
  };

  RowSampler(std::vector<Column> columns, size_t most_rows);

  // `file_seed` is the same for all the batches of one file.
  void Add(const Batch& batch, uint64_t file_seed, bool find_outliers);
  void Merge(RowSampler&& other);

  // Gives `synopsis` a sample of `rows` rows. Its columns are in the batches' order.
  void Finish(size_t rows, bool with_outliers, Synopsis& synopsis) &&;

 private:
  // Rows with the lowest ranks are kept. The second part is random, and identifies the row.
  using Rank = std::pair<int64_t, uint64_t>;
  struct Row {
    Rank rank;
    std::string cells;
  };
  struct Reservoir {
    // Unset for the uniform sample, whose ranks are random alone.
    std::optional<size_t> column;
    size_t capacity = 0;
    std::vector<Row> rows;
    Rank worst{INT64_MAX, UINT64_MAX};

    void Cut();
  };

  void Offer(const Batch& batch, uint64_t seed, Reservoir& reservoir) const;

  std::vector<Column> columns_;
  // The uniform one comes first.
  std::vector<Reservoir> reservoirs_;
};

}  // namespace statstore::analyze
