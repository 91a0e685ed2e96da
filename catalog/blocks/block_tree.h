// The tree of a table's blocks. Its shape follows from the partitions' ids alone: the smallest
// range that holds some partitions is a leaf if they are few, and else has a child for each
// sixteenth that has any. So every server merges the same figures in the same order, and gets the
// same totals.
#pragma once

#include <optional>
#include <vector>

#include "storage/block_rows.h"
#include "storage/partition_rows.h"

namespace statstore::catalog {

// Migration 9 has it too.
inline constexpr int64_t kMostPartitionsInLeaf = 64;

struct BlockNode {
  bool is_leaf() const { return block.partitions <= kMostPartitionsInLeaf; }
  storage::IdRange ids() const { return {block.first_id, block.last_id()}; }

  storage::Block block;
  // Whether its row is current. If not, it is merged from its children or its partitions.
  bool stored = false;
  // Listed only if it is not stored.
  std::vector<BlockNode> children;
};

struct BlockTree {
  // A leaf without partitions if the table has none.
  BlockNode root;
  // The stored blocks that are no part of it. Nothing if that is all of them.
  std::optional<std::vector<storage::Block>> outdated;
};

// The tree at the version `table`, which `db` sees. Its cost follows the changes that are unmerged.
BlockTree ReadBlockTree(storage::Connection& db, const storage::TableVersion& table);

}  // namespace statstore::catalog
