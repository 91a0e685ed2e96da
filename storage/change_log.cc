#include "storage/change_log.h"

namespace statstore::storage {
namespace {

constexpr int64_t kLoggedVersions = 4'096;

}  // namespace

void NoteChanges(Connection& db, int64_t table_id, const std::vector<int64_t>& partition_ids) {
  if (partition_ids.empty()) return;
  db.Run(
      "INSERT INTO statstore.partition_changes AS c SELECT id, version % $3, version, $2 "
      "FROM statstore.tables WHERE id = $1 ON CONFLICT (table_id, place) DO UPDATE "
      "SET version = excluded.version, partition_ids = CASE WHEN c.version = excluded.version "
      "THEN c.partition_ids || $2 ELSE $2 END",
      {table_id, partition_ids, kLoggedVersions});
}

std::optional<std::vector<int64_t>> FindChanges(Connection& db, int64_t table_id, int64_t since,
                                                int64_t until) {
  // The caller's own transaction may have taken one more place.
  if (until < since || until - since >= kLoggedVersions - 1) return std::nullopt;
  return db
      .Run(
          "SELECT DISTINCT unnest(c.partition_ids) FROM generate_series($2 + 1, $3) v, "
          "LATERAL (SELECT partition_ids FROM statstore.partition_changes "
          "  WHERE table_id = $1 AND place = v % $4 AND version = v OFFSET 0) c",
          {table_id, since, until, kLoggedVersions})
      .Column<int64_t>();
}

}  // namespace statstore::storage
