// The journal of directory moves. See migrations/0004_pending_moves.sql.
#pragma once

#include <string>
#include <vector>

#include "storage/connection.h"

namespace statstore::storage {

struct PendingMove {
  std::string source;
  std::string target;
  // Whether whoever announced it has had ample time to start.
  bool overdue = false;
};

void AnnounceMove(Connection& db, const PendingMove& move);
// False if the move is not announced. Others find it locked until the transaction ends.
bool DeleteMove(Connection& db, const PendingMove& move);
// Locks the moves that no other transaction is making or taking back.
std::vector<PendingMove> LockUnattendedMoves(Connection& db);

}  // namespace statstore::storage
