#pragma once

#include <memory>
#include <string>
#include <vector>

#include "estimator/discovery/discovery.h"
#include "estimator/relation/synopsis_index.h"

namespace statstore::estimator {

// Of some of a table's columns.
using Positions = std::vector<size_t>;

// A table with a synopsis of all its partitions.
struct AnalyzedTable {
  // Whole(), if that has these columns, or else the sample. Null if neither has.
  const SynopsisIndex* RowsWith(const Positions& positions) const;
  // Of the columns in this order. Null unless they were counted.
  const ColumnSynopsis* StatsOf(const Positions& positions) const;
  TableColumns Name(const Positions& positions) const;

  TableSchema schema;
  std::shared_ptr<const SynopsisIndex> index;
  // Whether an engine would read what `analyze` did.
  bool is_exact = false;
};

// The hash of the columns' values in each kept row of `rows` that has no NULL there, ascending.
std::vector<KeyIndex::HashedRow> HashKeptRows(const SynopsisIndex& rows,
                                              const Positions& positions);

}  // namespace statstore::estimator
