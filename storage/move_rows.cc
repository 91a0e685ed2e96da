#include "storage/move_rows.h"

#define STATSTORE_MOVE_COLUMNS "token, source, target, committed"

namespace statstore::storage {
namespace {

MoveRecord ReadMove(Result::Row row) {
  return {.token = std::string(row.Bytes()),
          .source = std::string(row.Bytes()),
          .target = std::string(row.Bytes()),
          .committed = row.Optional<bool>().value()};
}

}  // namespace

MoveRecord InsertMove(Connection& db, const std::string& source, const std::string& target) {
  return ReadMove(db.Run("INSERT INTO statstore.directory_moves (source, target) VALUES ($1, $2) "
                         "RETURNING " STATSTORE_MOVE_COLUMNS,
                         {source, target})
                      .begin());
}

void MarkMoveCommitted(Connection& db, const std::string& token) {
  db.Run("UPDATE statstore.directory_moves SET committed = true WHERE token = $1", {token});
}

void DeleteMove(Connection& db, const std::string& token) {
  db.Run("DELETE FROM statstore.directory_moves WHERE token = $1", {token});
}

std::vector<MoveRecord> ListMoves(Connection& db) {
  std::vector<MoveRecord> moves;
  for (const Result::Row row :
       db.Run("SELECT " STATSTORE_MOVE_COLUMNS " FROM statstore.directory_moves")) {
    moves.push_back(ReadMove(row));
  }
  return moves;
}

std::optional<MoveRecord> FindMove(Connection& db, const std::string& token) {
  const Result result = db.Run(
      "SELECT " STATSTORE_MOVE_COLUMNS " FROM statstore.directory_moves WHERE token = $1", {token});
  return result.empty() ? std::nullopt : std::optional(ReadMove(result.begin()));
}

std::vector<UnmarkedMove> LockUnmarkedMoves(Connection& db) {
  std::vector<UnmarkedMove> moves;
  for (Result::Row row : db.Run("SELECT source, target, announced_at < now() - interval '1 minute' "
                                "FROM statstore.pending_moves FOR UPDATE SKIP LOCKED")) {
    moves.push_back({.source = std::string(row.Bytes()),
                     .target = std::string(row.Bytes()),
                     .overdue = row.Optional<bool>().value()});
  }
  return moves;
}

void DeleteUnmarkedMove(Connection& db, const UnmarkedMove& move) {
  db.Run("DELETE FROM statstore.pending_moves WHERE source = $1 AND target = $2",
         {move.source, move.target});
}

}  // namespace statstore::storage
