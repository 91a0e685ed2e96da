#include "storage/partition_index.h"

namespace statstore::storage {
namespace {

// Sort keys are cut to this length. Cutting keeps their order, so ranges only grow.
constexpr size_t kIndexedBytes = 128;
// Choices are compared by counting up to this many entries of each.
constexpr int64_t kProbeLimit = 2000;

std::string_view Indexed(const std::string& sort_key) {
  return std::string_view(sort_key).substr(0, kIndexedBytes);
}

void RunOverEntries(Connection& db, const char* sql, int64_t table_id,
                    const std::vector<IndexEntry>& entries) {
  IntArray positions, partition_ids;
  BytesArray sort_keys;
  for (const IndexEntry& entry : entries) {
    int64_t position = 0;
    for (const std::string& sort_key : entry.sort_keys) {
      positions.Add(position++);
      sort_keys.Add(Indexed(sort_key));
      partition_ids.Add(entry.partition_id);
    }
  }
  db.Run(sql, {table_id, positions, sort_keys, partition_ids});
}

}  // namespace

void AddToIndex(Connection& db, int64_t table_id, const std::vector<IndexEntry>& entries) {
  RunOverEntries(db, "INSERT INTO statstore.partition_values SELECT $1, * FROM unnest($2, $3, $4)",
                 table_id, entries);
}

void RemoveFromIndex(Connection& db, int64_t table_id, const std::vector<IndexEntry>& entries) {
  RunOverEntries(db,
                 "DELETE FROM statstore.partition_values WHERE ctid = ANY(ARRAY("
                 "SELECT (SELECT ctid FROM statstore.partition_values WHERE table_id = $1 "
                 "  AND key_position = e.position AND sort_key = e.key AND partition_id = e.id) "
                 "FROM unnest($2, $3, $4) e (position, key, id)))",
                 table_id, entries);
}

void ClearIndex(Connection& db, int64_t table_id) {
  db.Run("DELETE FROM statstore.partition_values WHERE table_id = $1", {table_id});
}

std::vector<std::string> FindCandidateNames(Connection& db, int64_t table_id,
                                            const std::vector<RangeUnion>& choices) {
  const std::string above_all(kIndexedBytes, '\xff');
  IntArray choice_numbers, positions;
  BytesArray lows, highs;
  int64_t number = 0;
  for (const RangeUnion& choice : choices) {
    if (choice.empty()) return {};
    for (const KeyRange& range : choice) {
      choice_numbers.Add(number);
      positions.Add(range.key_position);
      lows.Add(Indexed(range.low));
      highs.Add(range.high ? Indexed(*range.high) : above_all);
    }
    ++number;
  }
#define STATSTORE_ENTRIES_IN_RANGES                                                    \
  "FROM ranges r, LATERAL (SELECT partition_id FROM statstore.partition_values WHERE " \
  "table_id = $1 AND key_position = r.position AND sort_key BETWEEN r.low AND r.high OFFSET 0) v "
  return db
      .Run(
          "WITH ranges AS MATERIALIZED "
          "  (SELECT * FROM unnest($2, $3, $4, $5) r (choice, position, low, high)), "
          "best AS MATERIALIZED (SELECT c FROM generate_series(0, $6 - 1) c ORDER BY "
          "  (SELECT count(*) FROM (SELECT 1 " STATSTORE_ENTRIES_IN_RANGES
          "    WHERE r.choice = c AND $6 > 1 LIMIT $7) probe), c LIMIT 1) "
          "SELECT (SELECT name FROM statstore.partitions WHERE id = found.partition_id) AS name "
          "FROM (SELECT DISTINCT partition_id " STATSTORE_ENTRIES_IN_RANGES
          "  WHERE r.choice = (SELECT c FROM best)) found ORDER BY name",
          {table_id, choice_numbers, positions, lows, highs, number, kProbeLimit})
      .Column<std::string>();
}

}  // namespace statstore::storage
