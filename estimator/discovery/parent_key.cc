#include "estimator/discovery/parent_key.h"

#include <algorithm>

namespace statstore::estimator {

std::optional<ParentKey> ParentKey::Of(const AnalyzedTable& table, const Positions& key,
                                       bool is_first) {
  const SynopsisIndex* kept = table.RowsWith(key);
  const ColumnSynopsis* stats = table.StatsOf(key);
  const bool is_whole = kept != nullptr && kept->synopsis().SamplesEveryRow();
  if (!is_whole && (stats == nullptr || !stats->counts || stats->counts->keys.empty()))
    return std::nullopt;
  ParentKey parent{.name = table.Name(key),
                   .is_first = is_first,
                   .is_exact = table.is_exact,
                   .rows = static_cast<double>(table.index->synopsis().rows)};
  const std::vector<ColumnName> names = ColumnName::AllOf(table.schema);
  for (const size_t position : key) {
    parent.names.push_back(names[position]);
    parent.types.push_back(table.StatsOf({position})->type());
  }
  if (key.size() == 1) {
    parent.low = stats->low;
    parent.high = stats->high;
  }
  if (is_whole) {
    for (const KeyIndex::HashedRow& row : HashKeptRows(*kept, key))
      parent.hashes.push_back(row.hash);
  } else {
    parent.threshold = stats->counts->threshold;
    for (const KeyCount& counted : stats->counts->keys) parent.hashes.push_back(counted.hash);
  }
  return parent;
}

// Every table uses one hash, so the child's values up to the threshold are a fair sample of them,
// and are each known to be there or not.
ParentKey::Inclusion ParentKey::Includes(const AnalyzedTable& child,
                                         const Positions& columns) const {
  const SynopsisIndex* kept = child.RowsWith(columns);
  const ColumnSynopsis* stats = child.StatsOf(columns);
  const bool is_whole = kept != nullptr && kept->synopsis().SamplesEveryRow();
  std::vector<std::pair<uint64_t, double>> values;
  Inclusion inclusion{.is_complete = is_whole};
  if (!is_whole && stats != nullptr && stats->counts) {
    const KeyCounts& counts = *stats->counts;
    inclusion.is_complete = counts.complete();
    for (const KeyCount& key : counts.keys) {
      values.emplace_back(key.hash, static_cast<double>(key.count) /
                                        (key.count > counts.cutoff ? 1 : counts.rate()));
    }
  } else if (kept != nullptr) {
    for (const auto& [hash, row] : HashKeptRows(*kept, columns))
      values.emplace_back(hash, kept->synopsis().weights[row]);
  }
  inclusion.is_complete &= threshold == KeyCounts::kEveryHash;
  double all = 0;
  double orphans = 0;
  for (size_t i = 0; i < values.size() && values[i].first <= threshold; ++i) {
    inclusion.values += i == 0 || values[i].first != values[i - 1].first ? 1 : 0;
    all += values[i].second;
    orphans += std::ranges::binary_search(hashes, values[i].first) ? 0 : values[i].second;
  }
  inclusion.orphan_share = all > 0 ? orphans / all : 1;
  return inclusion;
}

}  // namespace statstore::estimator
