// Locks on things that have no row. They are held until the transaction ends, unless noted.
#pragma once

#include <string_view>

#include "storage/connection.h"

namespace statstore::storage {

// The numbers are shared with other statstore versions on the same database.
enum class LockSpace : int64_t {
  kMigrations = 0x53540001,
  kLockTable = 0x53540002,
  kDirectories = 0x53540003,
  kWatches = 0x53540004,
};

void LockExclusive(Connection& db, LockSpace space, std::string_view name = "");
void LockShared(Connection& db, LockSpace space, std::string_view name);

// Keeps a lock that the transaction holds until the pool takes the connection back.
void KeepExclusive(Connection& db, LockSpace space, std::string_view name);
void KeepShared(Connection& db, LockSpace space, std::string_view name);

}  // namespace statstore::storage
