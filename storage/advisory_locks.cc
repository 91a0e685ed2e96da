#include "storage/advisory_locks.h"

namespace statstore::storage {

void LockExclusive(Connection& db, LockSpace space, std::string_view name) {
  db.Run("SELECT pg_advisory_xact_lock($1::int, hashtext(encode($2, 'hex')))",
         {static_cast<int64_t>(space), name});
}

void LockShared(Connection& db, LockSpace space, std::string_view name) {
  db.Run("SELECT pg_advisory_xact_lock_shared($1::int, hashtext(encode($2, 'hex')))",
         {static_cast<int64_t>(space), name});
}

void KeepExclusive(Connection& db, LockSpace space, std::string_view name) {
  db.NoteSessionLock();
  db.Run("SELECT pg_advisory_lock($1::int, hashtext(encode($2, 'hex')))",
         {static_cast<int64_t>(space), name});
}

void KeepShared(Connection& db, LockSpace space, std::string_view name) {
  db.NoteSessionLock();
  db.Run("SELECT pg_advisory_lock_shared($1::int, hashtext(encode($2, 'hex')))",
         {static_cast<int64_t>(space), name});
}

}  // namespace statstore::storage
