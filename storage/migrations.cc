#include "storage/migrations.h"

#include <glog/logging.h>

#include "storage/advisory_locks.h"

namespace statstore::storage {
namespace {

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

}  // namespace

void Migrate(Pool& pool) {
  pool.Write([](Connection& db) {
    LockExclusive(db, LockSpace::kMigrations);
    int64_t version = SchemaVersion(db);
    const auto known = static_cast<int64_t>(kMigrations.size());
    if (version > known) {
      throw Error(ErrorCode::kFailed,
                  "the database has schema version {}, which is newer than this statstored "
                  "knows ({}); upgrade statstored",
                  version, known);
    }
    while (version < known) {
      db.RunScript(kMigrations.begin()[version++]);
      db.Run("INSERT INTO statstore.migrations (version) VALUES ($1)", {version});
      LOG(INFO) << "Applying migration " << version;
    }
  });
}

std::string InstallationId(Connection& db) {
  return std::string(db.Run("SELECT id::text FROM statstore.installation").begin().Bytes());
}

}  // namespace statstore::storage
