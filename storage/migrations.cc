#include "storage/migrations.h"

#include <glog/logging.h>

#include "storage/advisory_locks.h"

namespace statstore::storage {
namespace {

constexpr int kStepsPerLogLine = 20;

constexpr std::initializer_list<const char*> kMigrations{
#include "migrations.inc"
};

// Creates only what is missing, so that a role without the right to create can still start.
int64_t SchemaVersion(Connection& db) {
  if (db.Run("SELECT 1 FROM pg_namespace WHERE nspname = 'statstore'").empty()) {
    db.RunScript("CREATE SCHEMA statstore");
  }
  if (db.Run("SELECT 1 FROM pg_tables WHERE schemaname = 'statstore' AND tablename = 'migrations'")
          .empty()) {
    db.RunScript(
        "CREATE TABLE statstore.migrations ("
        "version bigint PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())");
  }
  return db.Run("SELECT coalesce(max(version), 0) FROM statstore.migrations").begin().Int();
}

// Returns false if there is nothing left to do.
bool TakeStep(Connection& db) {
  LockExclusive(db, LockSpace::kMigrations);
  const int64_t version = SchemaVersion(db);
  const auto known = static_cast<int64_t>(kMigrations.size());
  if (version > known) {
    throw Error(ErrorCode::kFailed,
                "the database has schema version {}, which is newer than this statstored "
                "knows ({}); upgrade statstored",
                version, known);
  }
  if (!db.Run("SELECT 1 FROM pg_proc WHERE proname = 'continue_migration' "
              "AND pronamespace = to_regnamespace('statstore')")
           .empty()) {
    LOG_EVERY_N(INFO, kStepsPerLogLine) << "Moving rows for migration " << version;
    db.RunScript(
        "DO $$ BEGIN IF NOT statstore.continue_migration() THEN "
        "DROP FUNCTION statstore.continue_migration; END IF; END $$");
    return true;
  }
  if (version == known) return false;
  LOG(INFO) << "Applying migration " << version + 1;
  db.RunScript(kMigrations.begin()[version]);
  db.Run("INSERT INTO statstore.migrations (version) VALUES ($1)", {version + 1});
  return true;
}

}  // namespace

void Migrate(Pool& pool) {
  while (pool.Write(TakeStep)) {
  }
}

void RequireWritable(Connection& db) {
  if (db.Run("SELECT current_setting('transaction_read_only')").begin().Bytes() == "off") return;
  db.GiveUp();
  throw TransientError(ErrorCode::kUnavailable, "PostgreSQL is read-only");
}

std::string InstallationId(Connection& db) {
  return std::string(db.Run("SELECT id::text FROM statstore.installation").begin().Bytes());
}

}  // namespace statstore::storage
