#include "storage/change_log.h"

namespace statstore::storage {
namespace {

constexpr int64_t kLoggedVersions = 4'096;

}  // namespace

void NoteChanges(Connection& db, const TableVersion& table,
                 const std::vector<int64_t>& partition_ids) {
  if (partition_ids.empty()) return;
  db.Queue(
      "INSERT INTO statstore.recent_changes VALUES ($1, $2, $3, $4) "
      "ON CONFLICT (table_id, place) DO UPDATE SET version = $3, partition_ids = $4",
      {table.id, table.version % kLoggedVersions, table.version, partition_ids});
}

std::optional<std::vector<int64_t>> FindChanges(Connection& db, int64_t table_id, int64_t since,
                                                int64_t until) {
  if (until < since || until - since >= kLoggedVersions) return std::nullopt;
  return db
      .Run(
          "SELECT DISTINCT unnest(c.partition_ids) FROM generate_series($2 + 1, $3) v, "
          "LATERAL (SELECT partition_ids FROM statstore.recent_changes "
          "  WHERE table_id = $1 AND place = v % $4 AND version = v OFFSET 0) c",
          {table_id, since, until, kLoggedVersions})
      .Column<int64_t>();
}

}  // namespace statstore::storage
