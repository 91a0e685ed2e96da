#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "estimator/model/synopsis/truth.h"
#include "estimator/relation/relation.h"

namespace statstore::estimator {

struct DerivedColumn;

// One scan of a table that has a synopsis, with the conditions that have been applied to it.
struct FilteredTable {
  using Ptr = std::shared_ptr<const FilteredTable>;

  FilteredTable(const SynopsisIndex& index, const TableSchema& schema, ColumnId first_column);
  // `table` with other rows.
  FilteredTable(const FilteredTable& table, std::span<const uint32_t> passing,
                std::span<const float> chances);

  bool Has(ColumnId id) const {
    return IsStored(id) || (!derived.empty() && Column(id) != nullptr);
  }
  bool IsStored(ColumnId id) const {
    return id >= first_column && id - first_column < schema->columns.size();
  }
  const IndexedColumn* Column(ColumnId id) const;
  // On these columns in this order, whether they are counted or not. Null if it cannot be made.
  const KeyIndex* Key(const std::vector<ColumnId>& ids) const;
  // Those all of whose columns are among `ids`, which ascend.
  std::vector<const KeyIndex*> CountedKeys(const std::vector<ColumnId>& ids) const;
  // Whether `passing` lists the table's own rows, and no sample of them.
  bool is_whole() const { return synopsis().SamplesEveryRow(); }
  bool is_unfiltered() const {
    return chances.empty() && passing.size() == synopsis().weights.size();
  }
  FilteredTable Unfiltered() const;
  const Synopsis& synopsis() const { return index->synopsis(); }
  float Chance(size_t place) const { return chances.empty() ? 1 : chances[place]; }

  // Conditions that the sample cannot evaluate are left to the plain statistics in `columns`.
  void Filter(const std::vector<Expr>& conjuncts, const ColumnTable& columns, Reasoning& why);

  // Call it before a change with which an engine might not agree.
  void KeepCeiling();

  const SynopsisIndex* index;
  const TableSchema* schema;
  ColumnId first_column;

  double rows;
  // The sampled rows that pass, ascending.
  std::vector<uint32_t> passing;
  // For each of those, how many rows it is expected to have become in semi and anti joins, and in
  // the joins that were folded into it. Empty without any.
  std::vector<float> chances;
  // The factor in `rows` that is not visible in the sample.
  double scale = 1;
  // The conjuncts that `passing` reflects.
  std::vector<Expr> evaluated;
  // Guaranteed for the rows that the synopsis describes.
  double most_rows;
  // The same for how many of its own rows are in those, and for what one of them has become.
  double most_own_rows = HUGE_VAL;
  double most_chance = 1;
  // Of a whole table, once a condition might pass other rows in an engine: itself before that.
  Ptr ceiling;
  // Computed from the stored columns, or by an aggregate.
  std::vector<std::shared_ptr<const DerivedColumn>> derived;
};

}  // namespace statstore::estimator
