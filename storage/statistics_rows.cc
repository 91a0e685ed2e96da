#include "storage/statistics_rows.h"

#include <algorithm>
#include <span>

#include "common/text.h"

namespace statstore::storage {
namespace {

constexpr int64_t kSketchFormat = 1;
constexpr size_t kPartitionsPerFetch = 100;
// A binary timestamp counts microseconds from 2000-01-01.
constexpr int64_t kPostgresEpoch = 946'684'800;

// PostgreSQL's numeric holds every kind of bound exactly.
std::optional<std::string> BoundToNumeric(const std::optional<Bound>& bound) {
  if (!bound) return std::nullopt;
  return FormatBound(*bound, ValueKind::kInteger);
}

std::optional<Bound> BoundFromNumeric(std::optional<std::string_view> text, ValueKind kind) {
  if (!text) return std::nullopt;
  if (kind == ValueKind::kDecimal) return Decimal::Parse(*text).value();
  if (kind == ValueKind::kFloating) return ParseNumber<double>(*text).value();
  return ParseNumber<int64_t>(*text).value();
}

std::optional<std::string_view> NullIfEmpty(const std::string& bytes) {
  return bytes.empty() ? std::nullopt : std::optional<std::string_view>(bytes);
}

StatisticsRecord DecodeStatistics(Result::Row row) {
  StatisticsRecord record;
  ColumnStats& stats = record.stats;
  record.partition_id = row.Int();
  record.column = row.Bytes();
  record.type = row.Bytes();
  stats.kind = KindOfType(row.Bytes()).value();
  stats.low = BoundFromNumeric(row.Optional<std::string_view>(), stats.kind);
  stats.high = BoundFromNumeric(row.Optional<std::string_view>(), stats.kind);
  stats.nulls = row.Optional<int64_t>();
  stats.distinct = row.Optional<int64_t>();
  stats.trues = row.Optional<int64_t>();
  stats.falses = row.Optional<int64_t>();
  stats.max_length = row.Optional<int64_t>();
  stats.average_length = row.Optional<double>();
  record.rows = row.Optional<int64_t>();
  stats.analyzed_at = row.Int() / 1'000'000 + kPostgresEpoch;
  record.version = row.Int();
  if (row.Int() == kSketchFormat) {
    stats.ndv_sketch = row.Optional<std::string>().value_or("");
    stats.kll_sketch = row.Optional<std::string>().value_or("");
    stats.fine_ndv_sketch = row.Optional<std::string>().value_or("");
  }
  return record;
}

// Binds the selection, for the given partitions, as $1 to $6.
void SendOverSelection(Connection& db, const char* sql, const StatisticsSelection& selection,
                       std::span<const int64_t> partition_ids) {
  db.Send(sql, {selection.table_id, std::vector(partition_ids.begin(), partition_ids.end()),
                !selection.columns, selection.columns.value_or(std::vector<std::string>()),
                selection.engine, selection.with_fine_sketches});
}

}  // namespace

#define STATSTORE_SELECTED_STATISTICS \
  "table_id = $1 AND ($3 OR column_name = ANY($4)) AND ($5 IS NULL OR engine = $5)"

void ScanStatistics(Connection& db, const StatisticsSelection& selection,
                    const std::function<void(StatisticsRecord&)>& visit) {
  std::span rest(selection.partition_ids);
  const auto ask_for_next = [&] {
    if (rest.empty()) return false;
    const auto batch = rest.first(std::min(rest.size(), kPartitionsPerFetch));
    rest = rest.subspan(batch.size());
    SendOverSelection(
        db,
        "SELECT s.* FROM unnest($2) wanted (id), LATERAL ("
        "SELECT partition_id, column_name, column_type, kind, low::text, high::text, null_count, "
        "distinct_count, true_count, false_count, max_length, average_length, row_count, "
        "analyzed_at, version, sketch_format, ndv_sketch, kll_sketch, "
        "CASE WHEN $6 THEN fine_ndv_sketch END "
        "FROM statstore.column_statistics "
        "WHERE partition_id = wanted.id AND " STATSTORE_SELECTED_STATISTICS " OFFSET 0) s",
        selection, batch);
    return true;
  };
  for (bool asked = ask_for_next(); asked;) {
    const Result result = db.Receive();
    asked = ask_for_next();
    for (const Result::Row row : result) {
      StatisticsRecord record = DecodeStatistics(row);
      visit(record);
    }
  }
}

void PutStatistics(Connection& db, int64_t table_id, const std::string& engine,
                   const std::vector<StatisticsRecord>& records) {
  IntArray partition_ids, nulls, distincts, trues, falses, max_lengths, rows, times, versions;
  BytesArray columns, types, kinds, lows, highs, ndv_sketches, kll_sketches, fine_sketches;
  SqlArray<double> average_lengths;
  for (const StatisticsRecord& record : records) {
    const ColumnStats& stats = record.stats;
    partition_ids.Add(record.partition_id);
    columns.Add(record.column);
    types.Add(record.type);
    kinds.Add(KindName(stats.kind));
    lows.Add(BoundToNumeric(stats.low));
    highs.Add(BoundToNumeric(stats.high));
    nulls.Add(stats.nulls);
    distincts.Add(stats.distinct);
    trues.Add(stats.trues);
    falses.Add(stats.falses);
    max_lengths.Add(stats.max_length);
    average_lengths.Add(stats.average_length);
    rows.Add(record.rows);
    ndv_sketches.Add(NullIfEmpty(stats.ndv_sketch));
    kll_sketches.Add(NullIfEmpty(stats.kll_sketch));
    fine_sketches.Add(NullIfEmpty(stats.fine_ndv_sketch));
    times.Add(stats.analyzed_at);
    versions.Add(record.version);
  }
  db.Run(
      "INSERT INTO statstore.column_statistics (table_id, engine, sketch_format, partition_id, "
      "column_name, column_type, kind, low, high, null_count, distinct_count, true_count, "
      "false_count, max_length, average_length, row_count, ndv_sketch, kll_sketch, analyzed_at, "
      "version, fine_ndv_sketch) "
      "SELECT $1, $2, $3, partition_id, name, type, encode(kind, 'escape'), "
      "encode(low, 'escape')::numeric, encode(high, 'escape')::numeric, nulls, distincts, trues, "
      "falses, max_length, average_length, rows, ndv, kll, to_timestamp(time), version, fine "
      "FROM unnest($4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, "
      "$21) n (partition_id, name, type, kind, low, high, nulls, distincts, trues, falses, "
      "max_length, "
      "average_length, rows, ndv, kll, time, version, fine) "
      "ON CONFLICT (table_id, partition_id, column_name, engine) DO UPDATE SET "
      "column_type = excluded.column_type, kind = excluded.kind, low = excluded.low, "
      "high = excluded.high, null_count = excluded.null_count, "
      "distinct_count = excluded.distinct_count, true_count = excluded.true_count, "
      "false_count = excluded.false_count, max_length = excluded.max_length, "
      "average_length = excluded.average_length, row_count = excluded.row_count, "
      "sketch_format = excluded.sketch_format, ndv_sketch = excluded.ndv_sketch, "
      "kll_sketch = excluded.kll_sketch, analyzed_at = excluded.analyzed_at, "
      "version = excluded.version, fine_ndv_sketch = excluded.fine_ndv_sketch",
      {table_id, engine,      kSketchFormat,   partition_ids, columns,      types,
       kinds,    lows,        highs,           nulls,         distincts,    trues,
       falses,   max_lengths, average_lengths, rows,          ndv_sketches, kll_sketches,
       times,    versions,    fine_sketches});
}

std::vector<std::string> DeleteStatistics(Connection& db, const StatisticsSelection& selection) {
  SendOverSelection(db,
                    "WITH gone AS (DELETE FROM statstore.column_statistics WHERE "
                    "partition_id = ANY($2) AND " STATSTORE_SELECTED_STATISTICS
                    " RETURNING column_name) SELECT DISTINCT column_name FROM gone",
                    selection, selection.partition_ids);
  return db.Receive().Column<std::string>();
}

}  // namespace statstore::storage
