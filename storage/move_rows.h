// The journal of directory moves. See migrations/0006_directory_guards.sql.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "storage/connection.h"

namespace statstore::storage {

struct MoveRecord {
  std::string token;
  std::string source;
  std::string target;
  bool committed = false;
};

MoveRecord InsertMove(Connection& db, const std::string& source, const std::string& target);
void MarkMoveCommitted(Connection& db, const std::string& token);
void DeleteMove(Connection& db, const std::string& token);
std::vector<MoveRecord> ListMoves(Connection& db);
std::optional<MoveRecord> FindMove(Connection& db, const std::string& token);

// A move in the journal of schema 5, which has no markers.
struct UnmarkedMove {
  std::string source;
  std::string target;
  // Whether whoever announced it has had ample time to start.
  bool overdue = false;
};

// Locks the moves that no other transaction is making or taking back.
std::vector<UnmarkedMove> LockUnmarkedMoves(Connection& db);
void DeleteUnmarkedMove(Connection& db, const UnmarkedMove& move);

}  // namespace statstore::storage
