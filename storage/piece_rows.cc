#include "storage/piece_rows.h"

#include "storage/definition.h"

namespace statstore::storage {

std::vector<wire::StoredPiece> ListPieces(Connection& db, int64_t table_id) {
  std::vector<wire::StoredPiece> pieces;
  for (Result::Row row :
       db.Run("SELECT id, snapshot, contents FROM statstore.pieces WHERE table_id = $1 ORDER BY id",
              {table_id})) {
    wire::StoredPiece& piece = pieces.emplace_back();
    piece.id = row.Int();
    if (const auto snapshot = row.Optional<int64_t>()) piece.__set_snapshot(*snapshot);
    piece.contents = row.Bytes();
  }
  return pieces;
}

std::vector<int64_t> ListPieceIds(Connection& db, int64_t table_id) {
  return db.Run("SELECT id FROM statstore.pieces WHERE table_id = $1 ORDER BY id", {table_id})
      .Column<int64_t>();
}

std::vector<wire::AnalysisResult> ReadPieceResults(Connection& db, int64_t table_id) {
  std::vector<wire::AnalysisResult> results;
  db.Stream("SELECT definition FROM statstore.pieces WHERE table_id = $1 ORDER BY id", {table_id},
            [&](Result::Row row) { DecodeDefinition(row.Bytes(), results.emplace_back()); });
  return results;
}

void ScanPieceSynopses(Connection& db, int64_t table_id,
                       const std::function<void(std::string_view)>& visit) {
  db.Stream("SELECT synopsis FROM statstore.pieces WHERE table_id = $1 ORDER BY id", {table_id},
            [&](Result::Row row) { visit(row.Bytes()); });
}

std::optional<wire::AnalysisResult> FindPiece(Connection& db, int64_t table_id, int64_t id) {
  const Result found =
      db.Run("SELECT definition, synopsis FROM statstore.pieces WHERE table_id = $1 AND id = $2",
             {table_id, id});
  if (found.empty()) return std::nullopt;
  Result::Row row = found.begin();
  wire::AnalysisResult result;
  DecodeDefinition(row.Bytes(), result);
  result.synopsis = row.Bytes();
  return result;
}

void KeepPieces(Connection& db, int64_t table_id, const std::vector<int64_t>& ids,
                std::optional<int64_t> snapshot) {
  db.Queue(
      "WITH gone AS (DELETE FROM statstore.pieces WHERE table_id = $1 AND id <> ALL ($2)) "
      "UPDATE statstore.pieces SET snapshot = $3 WHERE table_id = $1 AND id = ANY ($2)",
      {table_id, ids, snapshot});
}

void RelistPiece(Connection& db, int64_t id, const std::string& contents) {
  db.Queue("UPDATE statstore.pieces SET contents = $2 WHERE id = $1", {id, contents});
}

void InsertPiece(Connection& db, int64_t table_id, std::optional<int64_t> snapshot,
                 const std::string& contents, wire::AnalysisResult result) {
  const std::string synopsis = std::exchange(result.synopsis, {});
  db.Queue(
      "INSERT INTO statstore.pieces (table_id, snapshot, contents, definition, synopsis) "
      "VALUES ($1, $2, $3, $4, $5)",
      {table_id, snapshot, contents, EncodeDefinition(result), synopsis});
}

}  // namespace statstore::storage
