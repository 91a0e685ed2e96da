// A column that no table stores, but that can be filtered, joined and grouped like one that is.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "estimator/expr/datum.h"
#include "estimator/model/synopsis/filtered_table.h"

namespace statstore::estimator {

// It serves one query, on one thread.
struct DerivedColumn {
  using Ptr = std::shared_ptr<const DerivedColumn>;

  // `values` are those of the table's kept rows. `counts` are of all its rows, if those are known.
  DerivedColumn(ColumnId id, const FilteredTable& table, const ColumnType& type,
                SampleColumn values, std::optional<KeyCounts> counts = std::nullopt);

  // Whether every value is known with its count, exactly or nearly so.
  bool is_counted() const { return stats.counts.value().complete(); }
  // A group that it is a member of.
  const KeyIndex* KeyWith(const std::vector<size_t>& positions,
                          const std::vector<const IndexedColumn*>& members,
                          const Synopsis& synopsis) const;

  const ColumnId id;
  const ColumnSynopsis stats;
  const std::unique_ptr<const IndexedColumn> column;
  const KeyIndex key;

 private:
  mutable std::deque<UncountedKey> groups_;
};

// Null if `expr` cannot be computed on the table's kept rows. Its values are converted to `type`,
// if that is given.
DerivedColumn::Ptr Derive(ColumnId id, const Expr& expr, const FilteredTable& table,
                          std::optional<ColumnType> type = std::nullopt);

// The type that holds all of them.
ColumnType TypeHolding(const std::vector<Datum>& values);
SampleColumn ToColumn(const std::vector<Datum>& values, const ColumnType& type);

}  // namespace statstore::estimator
