#include "storage/analysis_rows.h"

#include <span>

#include "common/pages.h"
#include "storage/definition.h"

namespace statstore::storage {
namespace {

constexpr size_t kSynopsesPerFetch = 32;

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

std::unordered_map<int64_t, int64_t> FindAnalysisVersions(
    Connection& db, int64_t table_id, const std::vector<int64_t>& partition_ids) {
  const Result result = db.Run(
      "SELECT id, version FROM unnest($2) wanted (id), LATERAL (SELECT version "
      "FROM statstore.analyses WHERE table_id = $1 AND partition_id = wanted.id OFFSET 0) a",
      {table_id, partition_ids});
  std::unordered_map<int64_t, int64_t> versions;
  for (Result::Row row : result) {
    int64_t& version = versions[row.Int()];
    version = row.Int();
  }
  return versions;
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
          "SELECT count(*) FROM statstore.column_statistics WHERE table_id = $1 "
          "AND partition_id = a.id AND engine = $2 AND version = a.version)",
          {table_id, engine, keys.partition_ids, keys.versions, counts})
      .Column<int64_t>();
}

void RenewStatistics(Connection& db, int64_t table_id, const std::vector<AnalysisRecord>& records,
                     int64_t version) {
  if (records.empty()) return;
  const AnalysisKeys keys(records);
  db.Run(
      "UPDATE statstore.column_statistics SET version = $4 WHERE ctid = ANY (ARRAY("
      "SELECT address FROM unnest($2, $3) a (id, version), LATERAL (SELECT ctid AS address "
      "FROM statstore.column_statistics WHERE table_id = $1 AND partition_id = a.id "
      "AND version = a.version OFFSET 0) s))",
      {table_id, keys.partition_ids, keys.versions, version});
}

void PutAnalyses(Connection& db, int64_t table_id, const std::vector<AnalysisRecord>& records,
                 const std::vector<std::optional<std::string_view>>& synopses) {
  if (records.empty()) return;
  const AnalysisKeys keys(records);
  BytesArray definitions, blobs;
  for (const AnalysisRecord& record : records) definitions.Add(EncodeDefinition(record.analysis));
  for (const auto& synopsis : synopses) blobs.Add(synopsis);
  db.Run(
      "INSERT INTO statstore.analyses AS a (table_id, partition_id, version, definition, synopsis) "
      "SELECT $1, * FROM unnest($2, $3, $4, $5) ON CONFLICT (table_id, partition_id) DO UPDATE SET "
      "version = excluded.version, definition = excluded.definition, "
      "synopsis = coalesce(excluded.synopsis, a.synopsis)",
      {table_id, keys.partition_ids, keys.versions, definitions, blobs});
}

void DeleteAnalyses(Connection& db, int64_t table_id, const std::vector<int64_t>& partition_ids) {
  if (partition_ids.empty()) return;
  db.Run("DELETE FROM statstore.analyses WHERE table_id = $1 AND partition_id = ANY($2)",
         {table_id, partition_ids});
}

void ScanSynopses(Connection& db, int64_t table_id, const std::vector<int64_t>& partition_ids,
                  const std::function<void(int64_t, std::string_view)>& visit) {
  ForEachPage(partition_ids, kSynopsesPerFetch, [&](std::span<const int64_t> batch) {
    const Result result = db.Run(
        "SELECT id, synopsis FROM unnest($2) wanted (id), LATERAL (SELECT synopsis "
        "FROM statstore.analyses WHERE table_id = $1 AND partition_id = wanted.id OFFSET 0) a",
        {table_id, std::vector(batch.begin(), batch.end())});
    for (Result::Row row : result) {
      const int64_t id = row.Int();
      visit(id, row.Optional<std::string_view>().value_or(""));
    }
  });
}

}  // namespace statstore::storage
