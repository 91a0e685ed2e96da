#include "catalog/blocks/block_tree.h"

#include <algorithm>
#include <bit>
#include <set>
#include <span>

namespace statstore::catalog {
namespace {

using storage::Block;
using storage::UnmergedChange;

// The smallest range that holds both.
Block RangeOver(int64_t first_id, int64_t last_id) {
  const auto bits = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(first_id ^ last_id)));
  return Block::Around(first_id, (bits + Block::kBitsPerLevel - 1) / Block::kBitsPerLevel);
}

// Takes a stored tree apart into pieces, and joins those again. A piece is a block that no change
// has touched, or else has no version: a leaf that keeps its partitions, or a single partition.
class TreeMender {
 public:
  // Without a stored tree.
  explicit TreeMender(int64_t version) : base_version_(version), to_list_{{}} {}

  TreeMender(storage::Connection& db, int64_t table_id, storage::StoredRoot root)
      : base_version_(root.block.version), changes_(std::move(root.unmerged)) {
    std::set<Block> above_changes;
    for (const auto& [id, version, reshapes] : changes_) {
      if (reshapes) to_list_.push_back({id, id});
      for (int64_t level = 2; level <= root.block.level; ++level) {
        above_changes.insert(Block::Around(id, level));
      }
    }
    TakeApart(root.block,
              storage::FindChildren(db, table_id, {above_changes.begin(), above_changes.end()}));
  }

  BlockNode Mend(storage::Connection& db, int64_t table_id) {
    for (const int64_t id : storage::ListPartitionIds(db, table_id, to_list_)) {
      pieces_.push_back({.first_id = id, .partitions = 1});
    }
    std::ranges::sort(pieces_, {}, &Block::first_id);
    pieces_.erase(std::ranges::unique(pieces_).begin(), pieces_.end());
    return pieces_.empty() ? BlockNode() : Join(pieces_);
  }

  const std::vector<Block>& outdated() const { return outdated_; }

 private:
  std::span<const UnmergedChange> ChangesIn(const Block& block) const {
    constexpr auto kId = &UnmergedChange::partition_id;
    return {std::ranges::lower_bound(changes_, block.first_id, {}, kId),
            std::ranges::upper_bound(changes_, block.last_id(), {}, kId)};
  }

  void TakeApart(const Block& block, const std::map<Block, std::vector<Block>>& children) {
    if (ChangesIn(block).empty()) return pieces_.push_back(block);
    outdated_.push_back(block);
    if (const BlockNode node{block}; node.is_leaf()) {
      if (std::ranges::any_of(ChangesIn(block), &UnmergedChange::reshapes)) {
        return to_list_.push_back(node.ids());
      }
      return pieces_.push_back({block.level, block.first_id, block.partitions});
    }
    const auto found = children.find(block);
    if (found == children.end()) storage::ThrowBlockReplaced();
    for (const Block& child : found->second) TakeApart(child, children);
  }

  BlockNode Join(std::span<const Block> pieces) {
    const auto is_stored = [](const Block& piece) { return piece.version > 0; };
    if (pieces.size() == 1 && is_stored(pieces[0])) return {pieces[0], true};
    BlockNode node{RangeOver(pieces.front().first_id, pieces.back().last_id())};
    Block& block = node.block;
    for (const Block& piece : pieces) block.partitions += piece.partitions;
    block.version = base_version_;
    for (const UnmergedChange& change : ChangesIn(block)) {
      block.version = std::max(block.version, change.version);
    }
    if (node.is_leaf()) {
      std::ranges::copy_if(pieces, std::back_inserter(outdated_), is_stored);
      return node;
    }
    while (!pieces.empty()) {
      const int64_t last_id = Block::Around(pieces[0].first_id, block.level - 1).last_id();
      const auto rest = std::ranges::upper_bound(pieces, last_id, {}, &Block::first_id);
      node.children.push_back(Join({pieces.begin(), rest}));
      pieces = {rest, pieces.end()};
    }
    return node;
  }

  // Whatever `changes_` does not name has been as it is since this version.
  const int64_t base_version_;
  const std::vector<UnmergedChange> changes_;
  std::vector<storage::IdRange> to_list_;
  std::vector<Block> pieces_;
  std::vector<Block> outdated_;
};

}  // namespace

BlockTree ReadBlockTree(storage::Connection& db, const storage::TableVersion& table) {
  auto root = storage::FindRoot(db, table.id);
  if (!root ||
      (!root->unmerged.empty() && root->unmerged[0].partition_id == storage::kAllPartitions)) {
    return {TreeMender(table.version).Mend(db, table.id)};
  }
  TreeMender mender(db, table.id, std::move(*root));
  return {mender.Mend(db, table.id), mender.outdated()};
}

}  // namespace statstore::catalog
