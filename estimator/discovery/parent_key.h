#pragma once

#include <optional>
#include <vector>

#include "estimator/discovery/analyzed_table.h"
#include "estimator/discovery/column_name.h"

namespace statstore::estimator {

// What is needed of a unique key to tell whether other columns refer to it, once its table is no
// longer held.
struct ParentKey {
  // What the values of some columns show.
  struct Inclusion {
    double orphan_share = 0;
    // How many different values were looked up, and whether those are all.
    size_t values = 0;
    bool is_complete = false;
  };

  // Nothing if its values are not known.
  static std::optional<ParentKey> Of(const AnalyzedTable& table, const Positions& key,
                                     bool is_first);

  // The child's columns have the key's cells, and are in its order.
  Inclusion Includes(const AnalyzedTable& child, const Positions& columns) const;

  TableColumns name;
  std::vector<ColumnName> names;
  std::vector<ColumnType> types;
  // Whether it is its table's most plausible key.
  bool is_first = false;
  bool is_exact = false;
  double rows = 0;
  // Of a single column.
  std::optional<Cell> low;
  std::optional<Cell> high;
  // Ascending: those of all its values up to the threshold.
  std::vector<uint64_t> hashes;
  uint64_t threshold = KeyCounts::kEveryHash;
};

}  // namespace statstore::estimator
