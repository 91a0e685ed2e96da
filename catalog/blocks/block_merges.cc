#include "catalog/blocks/block_merges.h"

#include <glog/logging.h>

#include "catalog/blocks/block_synopses.h"
#include "catalog/blocks/block_totals.h"
#include "storage/advisory_locks.h"

namespace statstore::catalog {
namespace {

using storage::Connection;

void StoreBlocks(Metastore& metastore, Connection& db, int64_t table_id) {
  const auto table = storage::FindTableById(db, table_id);
  const BlockTree tree = table ? ReadBlockTree(db, *table) : BlockTree();
  storage::DeleteUnmerged(db, table_id);
  if (tree.outdated && !tree.root.is_leaf()) {
    storage::DeleteBlocks(db, table_id, *tree.outdated);
  } else {
    storage::DeleteAllBlocks(db, table_id);
  }
  // So few partitions are quickly merged by whoever asks.
  if (!table || tree.root.is_leaf()) return;
  const auto store_totals = [&](const BlockNode& node, const PartitionTotals& totals) {
    std::vector<storage::Block> children(node.children.size());
    std::ranges::transform(node.children, children.begin(), &BlockNode::block);
    storage::InsertBlock(db, table_id, node.block, children, totals.Serialize());
  };
  if (ReadTotals(metastore, db, *table, tree.root, store_totals)->analyses.partitions == 0) return;
  ReadBlockSynopsis(db, *table, tree.root, [&](const BlockNode& node, const BlockSynopsis& merged) {
    if (const auto bytes = StoredForm(merged)) {
      storage::SetBlockSynopsis(db, table_id, node.block, *bytes);
    }
  });
}

void MergeTable(Metastore& metastore, int64_t table_id, IfTaken if_taken) {
  metastore.pool.Borrow([&](Connection& db) {
    const std::vector<storage::NamedLock> lock{{std::to_string(table_id), true}};
    if (if_taken == IfTaken::kWait) {
      storage::HoldLocks(db, storage::LockSpace::kBlocks, lock);
    } else if (!storage::TryToHoldLocks(db, storage::LockSpace::kBlocks, lock)) {
      return;
    }
    // Writers go on meanwhile. What they note is not in the snapshot, and so stays unmerged.
    storage::Pool::WriteFromSnapshotOn(
        db, [&](Connection& /*db*/) { StoreBlocks(metastore, db, table_id); });
  });
}

}  // namespace

void MergeChangesIntoBlocks(Metastore& metastore, IfTaken if_taken) {
  for (const int64_t id : metastore.pool.ReadOnce(storage::ListUnmergedTables)) {
    try {
      MergeTable(metastore, id, if_taken);
    } catch (const std::exception& failure) {
      const auto* error = dynamic_cast<const Error*>(&failure);
      if (error != nullptr && error->code() == ErrorCode::kUnavailable) throw;
      LOG_EVERY_N(WARNING, 30) << "Cannot merge the blocks of table " << id << ": "
                               << failure.what();
    }
  }
}

}  // namespace statstore::catalog
