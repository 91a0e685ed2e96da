#include "catalog/blocks/block_totals.h"

#include "catalog/blocks/analyzed_partitions.h"
#include "catalog/core/records.h"
#include "common/call_context.h"

namespace statstore::catalog {

struct CachedTotals {
  int64_t version = 0;
  PartitionTotals totals;
};

namespace {

using storage::Block;
using storage::PartitionSummary;
using SharedTotals = std::shared_ptr<const PartitionTotals>;

// For each column of a block. They matter only to distinct counts that have no sketches.
constexpr size_t kMostValueRanges = 256;

class TotalsReader {
 public:
  TotalsReader(Metastore& metastore, storage::Connection& db, const storage::TableRecord& table,
               const TotalsSink& sink)
      : metastore_(metastore), db_(db), table_(table), sink_(sink) {}

  // The nodes ascend, and so does the result.
  std::vector<SharedTotals> Read(std::span<const BlockNode> nodes) {
    CallContext::Current().Check();
    std::vector<SharedTotals> totals(nodes.size());
    std::map<Block, SharedTotals*> to_fetch;
    for (size_t i = 0; i < nodes.size(); ++i) {
      const BlockNode& node = nodes[i];
      // A sink needs the blocks beneath one too.
      if (!sink_ || node.stored || node.is_leaf()) totals[i] = FindCached(node.block);
      if (totals[i]) continue;
      if (node.stored) {
        to_fetch[node.block] = &totals[i];
      } else if (!node.is_leaf()) {
        totals[i] = Keep(node.block, MergeChildren(node));
      }
    }
    Fetch(to_fetch);
    // Those still missing are the changed leaves, and any block that is damaged.
    std::vector<storage::IdRange> ranges;
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (!totals[i]) ranges.push_back(nodes[i].ids());
    }
    std::vector<PartitionTotals> made = MergePartitions(ranges);
    for (size_t i = 0, next = 0; i < nodes.size(); ++i) {
      if (!totals[i]) totals[i] = Keep(nodes[i].block, std::move(made[next++]));
    }
    for (size_t i = 0; sink_ && i < nodes.size(); ++i) {
      if (!nodes[i].stored) sink_(nodes[i], *totals[i]);
    }
    return totals;
  }

 private:
  std::string KeyOf(const Block& block) const {
    return fmt::format("{} {} {} {}", table_.incarnation, table_.id, block.level, block.first_id);
  }

  SharedTotals FindCached(const Block& block) const {
    const auto cached = metastore_.blocks.Find(KeyOf(block));
    if (!cached || cached->version != block.version) return nullptr;
    return {cached, &cached->totals};
  }

  SharedTotals Keep(const Block& block, PartitionTotals totals) const {
    const auto cached =
        std::make_shared<const CachedTotals>(CachedTotals{block.version, std::move(totals)});
    // What a sink gets may be a whole table's worth, which nobody has asked for.
    if (!sink_) metastore_.blocks.Put(KeyOf(block), cached, cached->totals.ApproximateBytes());
    return {cached, &cached->totals};
  }

  void Fetch(const std::map<Block, SharedTotals*>& wanted) {
    std::vector<Block> blocks;
    blocks.reserve(wanted.size());
    for (const auto& [block, totals] : wanted) blocks.push_back(block);
    storage::ScanBlocks(db_, table_.id, blocks, storage::BlockContent::kTotals,
                        [&](const Block& block, std::optional<std::string_view> bytes) {
                          auto parsed = PartitionTotals::Parse(bytes.value());
                          if (parsed) *wanted.at(block) = Keep(block, std::move(*parsed));
                        });
  }

  PartitionTotals MergeChildren(const BlockNode& node) {
    PartitionTotals merged;
    for (const SharedTotals& child : Read(node.children)) merged.Merge(*child);
    for (auto& [name, column] : merged.columns) column.merger.Coarsen(kMostValueRanges);
    return merged;
  }

  // One for each of the ranges, which ascend.
  std::vector<PartitionTotals> MergePartitions(const std::vector<storage::IdRange>& ranges) {
    const auto partitions = storage::ListSummariesIn(db_, table_.id, ranges);
    const std::vector<int64_t> ids = storage::IdsOf(partitions);
    const auto standings = storage::FindAnalysisStandings(db_, table_.id, ids);
    std::vector<PartitionTotals> leaves;
    for (const storage::IdRange& range : ranges) {
      const std::span own(
          std::ranges::lower_bound(partitions, range.first, {}, &PartitionSummary::id),
          std::ranges::upper_bound(partitions, range.last, {}, &PartitionSummary::id));
      leaves.emplace_back(table_, own).analyses = KeepAnalyzed(own, standings).totals;
    }
    size_t leaf = 0;
    auto partition = partitions.begin();
    storage::ScanStatistics(db_, {table_.id, ids, std::nullopt, kHiveEngine, true},
                            [&](const storage::StatisticsRecord& record) {
                              while (partition->id < record.partition_id) ++partition;
                              while (ranges[leaf].last < record.partition_id) ++leaf;
                              const ValueKind kind = record.stats.kind;
                              leaves[leaf]
                                  .columns.try_emplace({record.column, kind}, kind)
                                  .first->second.Merge({record, partition->size.rows});
                            });
    return leaves;
  }

  Metastore& metastore_;
  storage::Connection& db_;
  const storage::TableRecord& table_;
  const TotalsSink& sink_;
};

}  // namespace

SharedTotals ReadTotals(Metastore& metastore, storage::Connection& db,
                        const storage::TableRecord& table, const BlockNode& root,
                        const TotalsSink& sink) {
  if (root.block.partitions == 0) {
    return std::make_shared<PartitionTotals>(table, std::span<const PartitionSummary>());
  }
  return TotalsReader(metastore, db, table, sink).Read({&root, 1})[0];
}

}  // namespace statstore::catalog
