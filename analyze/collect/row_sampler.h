#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "analyze/collect/row_access.h"
#include "stats/synopsis.h"

namespace statstore::analyze {

// Draws a uniform sample of rows, and keeps two kinds of outliers beside it. Rows with the largest
// numbers tend to be the parents of other tables' heavy keys. Rows whose key has a low rank meet
// their partners in other tables' samples. A row's chance follows from its file and position, so
// the sample does not depend on how the work was divided.
class RowSampler {
 public:
  RowSampler(std::vector<KeptColumn> columns, size_t most_rows);

  // `file_seed` is the same for all the batches of one file.
  void Add(const Batch& batch, uint64_t file_seed, bool find_largest);
  void Merge(RowSampler&& other);

  // Gives `synopsis` a sample of `rows` rows. Its columns are in the batches' order.
  void Finish(size_t rows, bool with_largest, Synopsis& synopsis) &&;

 private:
  enum class Choice { kAtRandom, kByKeyRank, kLargest };
  // Rows with the lowest ranks are kept. The second part is random, and identifies the row.
  using Rank = std::pair<uint64_t, uint64_t>;
  using RankedRows = std::vector<std::pair<Rank, size_t>>;
  struct Row {
    Rank rank;
    // Its place in Reservoir::cells.
    size_t begin;
    size_t size;
  };
  struct Reservoir {
    Choice choice;
    size_t column = 0;
    size_t capacity = 0;
    // In the order of their cells, until Finish sorts them.
    std::vector<Row> rows;
    std::string cells;
    Rank worst{UINT64_MAX, UINT64_MAX};

    // The rows of the batch that it would keep, ascending.
    RankedRows Choose(const Batch& batch, uint64_t seed) const;
    void Cut();
    size_t RowsPerKey() const;
    std::string_view CellsOf(const Row& row) const { return {&cells[row.begin], row.size}; }
  };

  // Returns false for a column that turns out to be no key.
  bool Offer(const Batch& batch, uint64_t seed, Reservoir& reservoir) const;

  std::vector<KeptColumn> columns_;
  // The uniform one comes first.
  std::vector<Reservoir> reservoirs_;
};

}  // namespace statstore::analyze
