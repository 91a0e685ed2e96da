#include "storage/advisory_locks.h"

#define STATSTORE_WANTED_LOCKS                                             \
  " FROM (SELECT $1::int AS space, hashtext(encode(name, 'hex')) AS key, " \
  "exclusive = 1 AS exclusive FROM unnest($2, $3) l (name, exclusive)) wanted"

namespace statstore::storage {
namespace {

Result RunOnLocks(Connection& db, const char* sql, LockSpace space,
                  const std::vector<NamedLock>& locks) {
  BytesArray names;
  IntArray modes;
  for (const NamedLock& lock : locks) {
    names.Add(lock.name);
    modes.Add(lock.exclusive ? 1 : 0);
  }
  db.NoteSessionLock();
  return db.Run(sql, {static_cast<int64_t>(space), names, modes});
}

}  // namespace

void LockExclusive(Connection& db, LockSpace space, std::string_view name) {
  db.Run("SELECT pg_advisory_xact_lock($1::int, hashtext(encode($2, 'hex')))",
         {static_cast<int64_t>(space), name});
}

void HoldLocks(Connection& db, LockSpace space, const std::vector<NamedLock>& locks) {
  RunOnLocks(db,
             "SELECT CASE WHEN exclusive THEN pg_advisory_lock(space, key) "
             "ELSE pg_advisory_lock_shared(space, key) END" STATSTORE_WANTED_LOCKS,
             space, locks);
}

bool TryToHoldLocks(Connection& db, LockSpace space, const std::vector<NamedLock>& locks) {
  return RunOnLocks(db,
                    "SELECT 1" STATSTORE_WANTED_LOCKS
                    " WHERE NOT CASE WHEN exclusive THEN pg_try_advisory_lock(space, key) "
                    "ELSE pg_try_advisory_lock_shared(space, key) END LIMIT 1",
                    space, locks)
      .empty();
}

}  // namespace statstore::storage
