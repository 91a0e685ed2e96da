#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "estimator/model/synopsis/truth.h"
#include "estimator/relation/relation.h"

namespace statstore::estimator {

// One scan of a table that has a synopsis, with the conditions that have been applied to it.
struct FilteredTable {
  using Ptr = std::shared_ptr<const FilteredTable>;

  FilteredTable(const SynopsisIndex& index, const TableSchema& schema, ColumnId first_column);

  bool Has(ColumnId id) const {
    return id >= first_column && id - first_column < schema->columns.size();
  }
  const IndexedColumn* Column(ColumnId id) const {
    return Has(id) ? index->Column(id - first_column) : nullptr;
  }
  const Synopsis& synopsis() const { return index->synopsis(); }
  float Chance(size_t place) const { return chances.empty() ? 1 : chances[place]; }

  // Conditions that the sample cannot evaluate are left to the plain statistics in `columns`.
  void Filter(const std::vector<Expr>& conjuncts, const ColumnTable& columns, Reasoning& why);

  const SynopsisIndex* index;
  const TableSchema* schema;
  ColumnId first_column;

  double rows;
  // The sampled rows that pass, ascending.
  std::vector<uint32_t> passing;
  // For each of those, the chance that it has also passed semi and anti joins. Empty without any.
  std::vector<float> chances;
  // The factor in `rows` that is not visible in the sample.
  double scale = 1;
  // The conjuncts that `passing` reflects.
  std::vector<Expr> evaluated;
  // Guaranteed for the rows that the synopsis describes.
  double most_rows;
};

}  // namespace statstore::estimator
