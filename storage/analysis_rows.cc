#include "storage/analysis_rows.h"

#include "storage/definition.h"

namespace statstore::storage {
namespace {

struct AnalysisKeys {
  explicit AnalysisKeys(const std::vector<AnalysisRecord>& records) {
    for (const AnalysisRecord& record : records) {
      partition_ids.Add(record.partition_id);
      versions.Add(record.version);
    }
  }

  IntArray partition_ids;
  IntArray versions;
};

}  // namespace

Analyses FindAnalyses(Connection& db, int64_t table_id, const std::vector<int64_t>& partition_ids) {
  const Result result = db.Run(
      "SELECT a.* FROM unnest($2) wanted (id), LATERAL (SELECT partition_id, version, definition "
      "FROM statstore.analyses WHERE table_id = $1 AND partition_id = wanted.id OFFSET 0) a",
      {table_id, partition_ids});
  Analyses analyses;
  for (Result::Row row : result) {
    AnalysisRecord record{.partition_id = row.Int(), .version = row.Int()};
    DecodeDefinition(row.Bytes(), record.analysis);
    analyses.emplace(record.partition_id, record);
  }
  return analyses;
}

AnalysisStandings FindAnalysisStandings(Connection& db, int64_t table_id,
                                        const std::vector<int64_t>& partition_ids) {
  if (partition_ids.empty()) return {};
  const Result result = db.Run(
      "SELECT id, version, doubt FROM unnest($2) wanted (id), LATERAL (SELECT version, doubt "
      "FROM statstore.analyses WHERE table_id = $1 AND partition_id = wanted.id OFFSET 0) a",
      {table_id, partition_ids});
  AnalysisStandings standings;
  for (Result::Row row : result) {
    AnalysisStanding& standing = standings[row.Int()];
    standing.version = row.Int();
    standing.doubt = row.Bytes();
  }
  return standings;
}

std::vector<int64_t> FindOverwritten(Connection& db, int64_t table_id, const std::string& engine,
                                     const std::vector<AnalysisRecord>& records) {
  if (records.empty()) return {};
  const AnalysisKeys keys(records);
  IntArray counts;
  for (const AnalysisRecord& record : records) counts.Add(std::ssize(record.analysis.columns));
  return db
      .Run(
          "SELECT id FROM unnest($3, $4, $5) a (id, version, columns) WHERE columns <> ("
          "SELECT count(*) FROM statstore.column_figures, jsonb_each_text(figures) "
          "WHERE table_id = $1 AND partition_id = a.id AND engine = $2 "
          "AND starts_with(value, a.version || ','))",
          {table_id, engine, keys.partition_ids, keys.versions, counts})
      .Column<int64_t>();
}

void RenewStatistics(Connection& db, int64_t table_id, const std::vector<AnalysisRecord>& records,
                     int64_t version) {
  if (records.empty()) return;
  const AnalysisKeys keys(records);
  db.Queue(
      "UPDATE statstore.column_figures f SET figures = (SELECT jsonb_object_agg(key, "
      "  CASE WHEN starts_with(value, n.version || ',') "
      "  THEN $4 || substr(value, strpos(value, ',')) ELSE value END) "
      "  FROM jsonb_each_text(f.figures)) "
      "FROM (SELECT address, version FROM unnest($2, $3) a (id, version), LATERAL ("
      "  SELECT ctid AS address FROM statstore.column_figures "
      "  WHERE table_id = $1 AND partition_id = a.id OFFSET 0) s OFFSET 0) n "
      "WHERE f.ctid = n.address",
      {table_id, keys.partition_ids, keys.versions, version});
}

void PutAnalyses(Connection& db, int64_t table_id, const std::vector<AnalysisRecord>& records,
                 const std::vector<std::optional<std::string_view>>& synopses) {
  if (records.empty()) return;
  const AnalysisKeys keys(records);
  BytesArray definitions, doubts, blobs;
  for (const AnalysisRecord& record : records) {
    definitions.Add(EncodeDefinition(record.analysis));
    doubts.Add(record.analysis.doubt);
  }
  for (const auto& synopsis : synopses) blobs.Add(synopsis);
  db.Queue(
      "INSERT INTO statstore.analyses AS a "
      "(table_id, partition_id, version, definition, doubt, synopsis) "
      "SELECT $1, * FROM unnest($2, $3, $4, $5, $6) ON CONFLICT (table_id, partition_id) "
      "DO UPDATE SET version = excluded.version, definition = excluded.definition, "
      "doubt = excluded.doubt, synopsis = coalesce(excluded.synopsis, a.synopsis)",
      {table_id, keys.partition_ids, keys.versions, definitions, doubts, blobs});
}

void DeleteAnalyses(Connection& db, int64_t table_id, const std::vector<int64_t>& partition_ids) {
  if (partition_ids.empty()) return;
  db.Queue("DELETE FROM statstore.analyses WHERE table_id = $1 AND partition_id = ANY($2)",
           {table_id, partition_ids});
}

void ScanSynopses(Connection& db, int64_t table_id, const std::vector<int64_t>& partition_ids,
                  const std::function<void(int64_t, std::string_view)>& visit) {
  if (partition_ids.empty()) return;
  db.Stream(
      "SELECT id, synopsis FROM unnest($2) wanted (id), LATERAL (SELECT synopsis "
      "FROM statstore.analyses WHERE table_id = $1 AND partition_id = wanted.id OFFSET 0) a",
      {table_id, partition_ids}, [&](Result::Row row) {
        const int64_t id = row.Int();
        visit(id, row.Optional<std::string_view>().value_or(""));
      });
}

}  // namespace statstore::storage
