#include "catalog/blocks/block_synopses.h"

#include "catalog/blocks/analyzed_partitions.h"
#include "common/call_context.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using storage::TableRecord;

// `branches` are merged already. The partitions in `ranges` are read one by one.
BlockSynopsis MergeSynopsisParts(Connection& db, const TableRecord& table,
                                 std::vector<PartialSynopsis> branches,
                                 const std::vector<storage::IdRange>& ranges) {
  const auto partitions = storage::ListSummariesIn(db, table.id, ranges);
  const AnalyzedPartitions analyzed = KeepAnalyzed(
      partitions, storage::FindAnalysisStandings(db, table.id, storage::IdsOf(partitions)));
  std::optional<int64_t> rows = analyzed.totals.rows;
  for (const PartialSynopsis& branch : branches) rows = AddCounts(rows, branch.gathered.rows);
  SynopsisMerger merger(rows.value_or(0), {});
  for (PartialSynopsis& branch : branches) merger.Add(std::move(branch));
  const auto add = [&](Synopsis& part) { merger.Add(std::move(part)); };
  if (!VisitSynopses(db, table, analyzed.partitions, add)) return std::nullopt;
  return std::move(merger).Suspend();
}

BlockSynopsis FetchSynopsis(Connection& db, const TableRecord& table, const BlockNode& node) {
  BlockSynopsis synopsis = PartialSynopsis();
  bool damaged = false;
  storage::ScanBlocks(db, table.id, {node.block}, storage::BlockContent::kSynopsis,
                      [&](const storage::Block& /*block*/, std::optional<std::string_view> bytes) {
                        if (!bytes) return;
                        synopsis = PartialSynopsis::Parse(*bytes);
                        damaged = !synopsis && !bytes->empty();
                      });
  return damaged ? MergeSynopsisParts(db, table, {}, {node.ids()}) : std::move(synopsis);
}

BlockSynopsis MergeChildSynopses(Connection& db, const TableRecord& table, const BlockNode& node,
                                 const SynopsisSink& sink) {
  bool complete = true;
  std::vector<PartialSynopsis> branches;
  std::vector<storage::IdRange> leaves;
  for (const BlockNode& child : node.children) {
    if (child.is_leaf()) {
      leaves.push_back(child.ids());
    } else if (BlockSynopsis branch = ReadBlockSynopsis(db, table, child, sink)) {
      branches.push_back(std::move(*branch));
    } else {
      complete = false;
    }
  }
  return complete ? MergeSynopsisParts(db, table, std::move(branches), leaves) : std::nullopt;
}

}  // namespace

BlockSynopsis ReadBlockSynopsis(Connection& db, const TableRecord& table, const BlockNode& root,
                                const SynopsisSink& sink) {
  CallContext::Current().Check();
  if (root.stored) return FetchSynopsis(db, table, root);
  BlockSynopsis merged = MergeChildSynopses(db, table, root, sink);
  if (sink) sink(root, merged);
  return merged;
}

std::optional<std::string> StoredForm(const BlockSynopsis& synopsis) {
  if (!synopsis) return "";
  if (synopsis->gathered.rows == 0) return std::nullopt;
  return synopsis->Serialize();
}

}  // namespace statstore::catalog
