#include "catalog/blocks/analyzed_partitions.h"

#include "stats/partition_name.h"
#include "stats/synopsis_merge.h"
#include "storage/piece_rows.h"

namespace statstore::catalog {

using storage::Connection;
using storage::PartitionSummary;
using storage::TableRecord;

namespace {

// Nothing unless they can be read, and have so many rows.
std::optional<Synopsis> MergePieces(Connection& db, int64_t table_id, int64_t rows) {
  std::optional<Synopsis> only;
  SynopsisMerger merger(rows, {});
  storage::ScanPieceSynopses(db, table_id, [&](std::string_view bytes) {
    Synopsis piece = Synopsis::Parse(bytes).value_or(Synopsis());
    if (piece.rows == rows) {
      only = std::move(piece);
    } else {
      merger.Add(std::move(piece));
    }
  });
  if (only) return only;
  Synopsis merged = std::move(merger).FinishAsOne();
  return merged.rows == rows ? std::optional(std::move(merged)) : std::nullopt;
}

}  // namespace

AnalyzedPartitions KeepAnalyzed(std::span<const PartitionSummary> partitions,
                                const storage::AnalysisStandings& standings,
                                int64_t oldest_version) {
  AnalyzedPartitions analyzed;
  for (const PartitionSummary& partition : partitions) {
    const auto found = standings.find(partition.id);
    if (found == standings.end()) continue;
    const auto& [version, doubt] = found->second;
    if (version < std::max(partition.version, oldest_version)) continue;
    analyzed.partitions.push_back(partition);
    analyzed.totals.Merge({1, partition.size.rows, version, version, doubt});
  }
  return analyzed;
}

bool VisitSynopses(Connection& db, const TableRecord& table,
                   const std::vector<PartitionSummary>& analyzed,
                   const std::function<void(Synopsis&)>& visit) {
  std::unordered_map<int64_t, const PartitionSummary*> by_id;
  std::vector<int64_t> ids;
  for (const PartitionSummary& partition : analyzed) {
    by_id[ids.emplace_back(partition.id)] = &partition;
  }
  const auto& keys = table.table.partitionKeys;
  size_t visited = 0;
  bool is_in_pieces = false;
  storage::ScanSynopses(db, table.id, ids, [&](int64_t id, std::string_view bytes) {
    is_in_pieces |= bytes == storage::kSynopsisInPieces;
    auto synopsis = Synopsis::Parse(bytes);
    if (!synopsis || synopsis->rows != by_id.at(id)->size.rows) return;
    const auto cells = PartitionCells(keys, by_id.at(id)->name);
    for (size_t i = 0; i < keys.size(); ++i) {
      if (ColumnType::Parse(keys[i].type)) {
        synopsis->AddConstant({keys[i].name, keys[i].type}, cells[i]);
      }
    }
    visit(*synopsis);
    ++visited;
  });
  if (!is_in_pieces) return visited == analyzed.size();
  auto merged = MergePieces(db, table.id, analyzed[0].size.rows.value_or(0));
  if (merged) visit(*merged);
  return merged.has_value();
}

}  // namespace statstore::catalog
