#include "estimator/discovery/analyzed_table.h"

#include <algorithm>

namespace statstore::estimator {

const SynopsisIndex* AnalyzedTable::RowsWith(const Positions& positions) const {
  for (const SynopsisIndex* rows : {index->Whole(), index.get()}) {
    const auto has = [&](size_t position) { return rows->Has(position); };
    if (rows != nullptr && std::ranges::all_of(positions, has)) return rows;
  }
  return nullptr;
}

const ColumnSynopsis* AnalyzedTable::StatsOf(const Positions& positions) const {
  const auto found = std::ranges::find(index->facts(), positions, &SynopsisIndex::Facts::positions);
  return found == index->facts().end() ? nullptr : found->stats;
}

TableColumns AnalyzedTable::Name(const Positions& positions) const {
  TableColumns named{schema.name};
  for (const size_t position : positions) named.columns.push_back(schema.columns[position].name);
  return named;
}

std::vector<KeyIndex::HashedRow> HashKeptRows(const SynopsisIndex& rows,
                                              const Positions& positions) {
  std::vector<const IndexedColumn*> columns(positions.size());
  std::ranges::transform(positions, columns.begin(),
                         std::bind_front(&SynopsisIndex::Column, &rows));
  return UncountedKey(positions, columns, rows.synopsis()).key.RowsByHash();
}

}  // namespace statstore::estimator
