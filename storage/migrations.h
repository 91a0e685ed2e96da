#pragma once

#include <string>

#include "storage/pool.h"

namespace statstore::storage {

// Brings the schema up to this binary's version in one transaction. Safe when several servers
// start at once. Refuses a schema that is newer than the binary.
void Migrate(Pool& pool);

// A UUID that is fixed when the schema is created.
std::string InstallationId(Connection& db);

}  // namespace statstore::storage
