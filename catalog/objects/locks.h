// Locks on databases, tables and partitions, for clients such as Iceberg's. They are advisory: no
// other call looks at them. Requests are granted in the order of their arrival.
#pragma once

#include <vector>

#include "catalog/core/metastore.h"

namespace statstore::catalog {

// Returns at once, with ACQUIRED or WAITING.
wire::LockResponse RequestLock(Metastore& metastore, wire::LockRequest request);

// These throw kNoSuchLock for a lock that was released or has expired.
// Grants the lock if its turn has come. Counts as a heartbeat.
wire::LockResponse CheckLock(Metastore& metastore, int64_t id);
void HeartbeatLock(Metastore& metastore, int64_t id);
void ReleaseLock(Metastore& metastore, int64_t id);

std::vector<wire::ShowLocksResponseElement> ListLocks(Metastore& metastore);

// Throws kNoSuchTransaction for any id but 0, as no transaction can have been opened.
void RejectTransaction(int64_t id);

}  // namespace statstore::catalog
