#include "storage/move_rows.h"

namespace statstore::storage {

void AnnounceMove(Connection& db, const PendingMove& move) {
  db.Run(
      "INSERT INTO statstore.pending_moves VALUES (sha256(sha256($1) || $2), $1, $2, now()) "
      "ON CONFLICT (digest) DO UPDATE SET announced_at = now()",
      {move.source, move.target});
}

bool DeleteMove(Connection& db, const PendingMove& move) {
  return !db.Run(
                "DELETE FROM statstore.pending_moves WHERE digest = sha256(sha256($1) || $2) "
                "RETURNING 1",
                {move.source, move.target})
              .empty();
}

std::vector<PendingMove> LockUnattendedMoves(Connection& db) {
  std::vector<PendingMove> moves;
  for (Result::Row row : db.Run("SELECT source, target, announced_at < now() - interval '1 minute' "
                                "FROM statstore.pending_moves FOR UPDATE SKIP LOCKED")) {
    moves.push_back({.source = std::string(row.Bytes()),
                     .target = std::string(row.Bytes()),
                     .overdue = row.Optional<bool>().value()});
  }
  return moves;
}

}  // namespace statstore::storage
