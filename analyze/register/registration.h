// Makes external tables from files that exist.
#pragma once

#include <span>

#include "analyze/formats/table_format.h"
#include "client/client.h"

namespace statstore::analyze {

// Stores tables of one database, which is created if it is missing. On failure, drops whatever it
// stored before it throws. Returns whether it created the database.
bool StoreRegistrations(Client& client, std::span<const DiscoveredTable> registrations);

}  // namespace statstore::analyze
