#pragma once

#include <string>

#include "storage/pool.h"

namespace statstore::storage {

// Brings the schema up to this binary's version. Safe when several servers start at once. Refuses a
// schema that is newer than the binary.
//
// Each migration is one transaction. One that must move many rows leaves the SQL function
// statstore.continue_migration, which is called in a transaction of its own for as long as it
// returns true. So a server that is killed loses one step, and the next one goes on from there.
void Migrate(Pool& pool);

// A UUID that is fixed when the schema is created.
std::string InstallationId(Connection& db);

// Throws kUnavailable on a standby, and on a database that was made read-only.
void RequireWritable(Connection& db);

}  // namespace statstore::storage
