// Blocks, which hold what is merged from a range of a table's partition ids, and the changes that
// they do not show yet.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "storage/table_rows.h"

namespace statstore::storage {

// A table's partitions within a range of ids, as they were at one version.
struct Block {
  static constexpr int64_t kBitsPerLevel = 4;

  // The range of `level` that holds `id`.
  static Block Around(int64_t id, int64_t level) {
    return {level, id >> kBitsPerLevel * level << kBitsPerLevel * level};
  }
  int64_t last_id() const { return first_id + (int64_t{1} << kBitsPerLevel * level) - 1; }
  auto operator<=>(const Block&) const = default;

  int64_t level = 0;
  int64_t first_id = 0;
  int64_t partitions = 0;
  int64_t version = 0;
};

// In the place of a partition's id: the blocks must be made anew, or deleted.
inline constexpr int64_t kAllPartitions = 0;

// Called at most once for each version. `reshapes` says that partitions were added or dropped.
void NoteUnmerged(Connection& db, const TableVersion& table,
                  const std::vector<int64_t>& partition_ids, bool reshapes);
std::vector<int64_t> ListUnmergedTables(Connection& db);
void DeleteUnmerged(Connection& db, int64_t table_id);

struct UnmergedChange {
  int64_t partition_id = 0;
  // The latest that changed the partition.
  int64_t version = 0;
  // Whether it may have been added or dropped.
  bool reshapes = false;
};

struct StoredRoot {
  Block block;
  // By ascending id.
  std::vector<UnmergedChange> unmerged;
};
std::optional<StoredRoot> FindRoot(Connection& db, int64_t table_id);

// By block, for those stored at any of `ranges`.
std::map<Block, std::vector<Block>> FindChildren(Connection& db, int64_t table_id,
                                                 const std::vector<Block>& ranges);

// Visits the blocks' totals or synopses in the order given. `visit` must not use the connection.
enum class BlockContent { kTotals, kSynopsis };
void ScanBlocks(Connection& db, int64_t table_id, const std::vector<Block>& blocks,
                BlockContent content,
                const std::function<void(const Block&, std::optional<std::string_view>)>& visit);
// A call that holds no snapshot finds a block gone when a server has merged changes meanwhile.
[[noreturn]] void ThrowBlockReplaced();

void InsertBlock(Connection& db, int64_t table_id, const Block& block,
                 const std::vector<Block>& children, std::string_view totals);
void SetBlockSynopsis(Connection& db, int64_t table_id, const Block& block,
                      std::string_view synopsis);
void DeleteBlocks(Connection& db, int64_t table_id, const std::vector<Block>& blocks);
void DeleteAllBlocks(Connection& db, int64_t table_id);

}  // namespace statstore::storage
