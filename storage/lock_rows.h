// Metastore locks. All times are PostgreSQL's, so servers need not agree on a clock.
#pragma once

#include <chrono>
#include <vector>

#include "objects_types.h"
#include "storage/connection.h"

namespace statstore::storage {

// Starts every transaction on locks: makes it the only one, and removes the locks that expired.
void EnterLockTable(Connection& db);

// Queues a lock and returns its id. The components' names must be as stored, with a catalog.
int64_t InsertLock(Connection& db, const wire::LockRequest& request, std::chrono::seconds lifetime);

// Each of these returns false when there is no such lock.
bool RenewLock(Connection& db, int64_t id, std::chrono::seconds lifetime);
bool DeleteLock(Connection& db, int64_t id);

void MarkLockAcquired(Connection& db, int64_t id);

// One element per component of every lock, in the order in which they were requested.
std::vector<wire::ShowLocksResponseElement> ListLockComponents(Connection& db);

}  // namespace statstore::storage
