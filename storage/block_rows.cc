#include "storage/block_rows.h"

#define STATSTORE_BLOCK_COLUMNS "level, first_id, partitions, version"

// The rest of a subquery for the block of table $1 that the row `wanted` names.
#define STATSTORE_WANTED_BLOCK                                           \
  " FROM statstore.blocks WHERE table_id = $1 AND level = wanted.level " \
  "AND first_id = wanted.first_id OFFSET 0"

namespace statstore::storage {
namespace {

struct BlockKeys {
  explicit BlockKeys(const std::vector<Block>& blocks) {
    for (const Block& block : blocks) {
      levels.Add(block.level);
      first_ids.Add(block.first_id);
    }
  }

  IntArray levels, first_ids;
};

Block ReadBlock(Result::Row& row) { return {row.Int(), row.Int(), row.Int(), row.Int()}; }

}  // namespace

void NoteUnmerged(Connection& db, const TableVersion& table,
                  const std::vector<int64_t>& partition_ids, bool reshapes) {
  if (partition_ids.empty()) return;
  db.Queue("INSERT INTO statstore.unmerged_changes VALUES ($1, $2, $3, $4)",
           {table.id, table.version, partition_ids, reshapes});
}

std::vector<int64_t> ListUnmergedTables(Connection& db) {
  return db.Run("SELECT DISTINCT table_id FROM statstore.unmerged_changes").Column<int64_t>();
}

void DeleteUnmerged(Connection& db, int64_t table_id) {
  db.Queue("DELETE FROM statstore.unmerged_changes WHERE table_id = $1", {table_id});
}

std::optional<StoredRoot> FindRoot(Connection& db, int64_t table_id) {
  // One statement, so that the root and the changes fit each other without a snapshot.
  const Result result =
      db.Run("SELECT * FROM (SELECT " STATSTORE_BLOCK_COLUMNS
             " FROM statstore.blocks WHERE table_id = $1 ORDER BY level DESC LIMIT 1) root "
             "LEFT JOIN LATERAL (SELECT id, max(version), bool_or(reshapes) "
             "  FROM statstore.unmerged_changes, unnest(partition_ids) id "
             "  WHERE table_id = $1 AND version > root.version GROUP BY id) c ON true ORDER BY id",
             {table_id});
  if (result.empty()) return std::nullopt;
  StoredRoot root;
  for (Result::Row row : result) {
    root.block = ReadBlock(row);
    if (const auto id = row.Optional<int64_t>()) {
      root.unmerged.push_back({*id, row.Int(), row.Optional<bool>().value()});
    }
  }
  return root;
}

std::map<Block, std::vector<Block>> FindChildren(Connection& db, int64_t table_id,
                                                 const std::vector<Block>& ranges) {
  if (ranges.empty()) return {};
  const BlockKeys keys(ranges);
  const Result result = db.Run(
      "SELECT b.* FROM unnest($2, $3) wanted (level, first_id), LATERAL "
      "(SELECT " STATSTORE_BLOCK_COLUMNS ", children" STATSTORE_WANTED_BLOCK ") b",
      {table_id, keys.levels, keys.first_ids});
  std::map<Block, std::vector<Block>> found;
  for (Result::Row row : result) {
    std::vector<Block>& children = found[ReadBlock(row)];
    ByteReader in(row.Bytes());
    const auto next = [&] { return static_cast<int64_t>(in.Varint()); };
    while (in.remaining() > 0) children.push_back({next(), next(), next(), next()});
  }
  return found;
}

void ScanBlocks(Connection& db, int64_t table_id, const std::vector<Block>& blocks,
                BlockContent content,
                const std::function<void(const Block&, std::optional<std::string_view>)>& visit) {
  if (blocks.empty()) return;
  const BlockKeys keys(blocks);
  auto next = blocks.begin();
  db.Stream(
      "SELECT b.* FROM unnest($2, $3) wanted (level, first_id), LATERAL "
      "(SELECT " STATSTORE_BLOCK_COLUMNS
      ", CASE WHEN $4 THEN totals ELSE synopsis END" STATSTORE_WANTED_BLOCK ") b",
      {table_id, keys.levels, keys.first_ids, content == BlockContent::kTotals},
      [&](Result::Row row) {
        if (ReadBlock(row) != *next) ThrowBlockReplaced();
        visit(*next++, row.Optional<std::string_view>());
      });
  if (next != blocks.end()) ThrowBlockReplaced();
}

void ThrowBlockReplaced() {
  throw TransientError(ErrorCode::kFailed, "the table's totals changed while they were read");
}

void InsertBlock(Connection& db, int64_t table_id, const Block& block,
                 const std::vector<Block>& children, std::string_view totals) {
  std::string listed;
  for (const Block& child : children) {
    for (const int64_t figure : {child.level, child.first_id, child.partitions, child.version}) {
      AppendVarint(listed, figure);
    }
  }
  db.Queue(
      "INSERT INTO statstore.blocks VALUES ($1, $2, $3, $4, $5, $6, $7)",
      {table_id, block.level, block.first_id, block.partitions, block.version, listed, totals});
}

void SetBlockSynopsis(Connection& db, int64_t table_id, const Block& block,
                      std::string_view synopsis) {
  db.Queue(
      "UPDATE statstore.blocks SET synopsis = $4 WHERE table_id = $1 AND level = $2 AND first_id = "
      "$3",
      {table_id, block.level, block.first_id, synopsis});
}

void DeleteBlocks(Connection& db, int64_t table_id, const std::vector<Block>& blocks) {
  const BlockKeys keys(blocks);
  db.Queue(
      "DELETE FROM statstore.blocks WHERE ctid = ANY (ARRAY(SELECT (SELECT "
      "ctid" STATSTORE_WANTED_BLOCK ") FROM unnest($2, $3) wanted (level, first_id)))",
      {table_id, keys.levels, keys.first_ids});
}

void DeleteAllBlocks(Connection& db, int64_t table_id) {
  db.Queue("DELETE FROM statstore.blocks WHERE table_id = $1", {table_id});
}

}  // namespace statstore::storage
