#include "catalog/analysis/synopsis_reads.h"

#include <set>

#include "catalog/analysis/analyses.h"
#include "catalog/cache/aggregation.h"
#include "catalog/filter/partition_matcher.h"
#include "stats/partition_name.h"
#include "stats/synopsis_merge.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using storage::PartitionSummary;
using storage::TableRecord;

// The keys' names, or none if two partitions have equal values under different spellings.
std::vector<std::string> SeparatingKeys(const TableRecord& table,
                                        const std::vector<PartitionSummary>& partitions) {
  const PartitionKeys& keys = table.table.partitionKeys;
  std::set<std::vector<std::optional<Cell>>> seen;
  for (const PartitionSummary& partition : partitions) {
    if (!seen.insert(PartitionCells(keys, partition.name)).second) return {};
  }
  std::vector<std::string> names;
  for (const wire::FieldSchema& key : keys) names.push_back(key.name);
  return names;
}

}  // namespace

std::vector<PartitionSummary> CurrentPartitions(Connection& db, const TableRecord& table,
                                                std::vector<PartitionSummary> partitions) {
  std::vector<int64_t> ids(partitions.size());
  std::ranges::transform(partitions, ids.begin(), &PartitionSummary::id);
  const auto versions = storage::FindAnalysisVersions(db, table.id, ids);
  std::erase_if(partitions, [&](const PartitionSummary& partition) {
    const auto found = versions.find(partition.id);
    return found == versions.end() || !IsUntouchedSince(table, partition, found->second);
  });
  return partitions;
}

bool VisitSynopses(Connection& db, const TableRecord& table,
                   const std::vector<PartitionSummary>& current,
                   const std::function<void(Synopsis&)>& visit) {
  std::unordered_map<int64_t, const PartitionSummary*> by_id;
  std::vector<int64_t> ids;
  for (const PartitionSummary& partition : current) {
    by_id[ids.emplace_back(partition.id)] = &partition;
  }
  const PartitionKeys& keys = table.table.partitionKeys;
  size_t visited = 0;
  storage::ScanSynopses(db, table.id, ids, [&](int64_t id, std::string_view bytes) {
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
  return visited == current.size();
}

std::shared_ptr<const MergedSynopsis> MergeSynopses(Connection& db, const TableRecord& table,
                                                    const std::vector<PartitionSummary>& current,
                                                    size_t partitions) {
  if (current.empty() || static_cast<double>(current.size()) <
                             MergedSynopsis::kLeastCoverage * static_cast<double>(partitions)) {
    return nullptr;
  }
  const auto merged = std::make_shared<MergedSynopsis>();
  merged->complete = current.size() == partitions;
  Synopsis& synopsis = merged->synopsis;
  SynopsisMerger merger(TotalSize(current).rows.value_or(0), SeparatingKeys(table, current));
  const bool all_read = VisitSynopses(db, table, current, [&](Synopsis& part) {
    if (current.size() == 1) {
      synopsis = std::move(part);
    } else {
      merger.Add(std::move(part));
    }
  });
  if (!all_read) return nullptr;
  if (current.size() > 1) synopsis = std::move(merger).Finish();
  merged->bytes = std::ssize(synopsis.SerializeWithinLimit());
  return merged;
}

}  // namespace statstore::catalog
