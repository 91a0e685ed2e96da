#include "storage/lock_rows.h"

#include "storage/advisory_locks.h"

namespace statstore::storage {

void EnterLockTable(Connection& db) {
  LockExclusive(db, LockSpace::kLockTable);
  db.Run("DELETE FROM statstore.locks WHERE expires_at < clock_timestamp()");
}

int64_t InsertLock(Connection& db, const wire::LockRequest& request,
                   std::chrono::seconds lifetime) {
  IntArray types;
  BytesArray catalogs, databases, tables, partitions;
  const auto if_set = [](bool set, const std::string& name) {
    return set ? std::optional<std::string_view>(name) : std::nullopt;
  };
  for (const wire::LockComponent& component : request.component) {
    types.Add(component.type);
    catalogs.Add(component.catName);
    databases.Add(component.dbname);
    tables.Add(if_set(component.__isset.tablename, component.tablename));
    partitions.Add(if_set(component.__isset.partitionname, component.partitionname));
  }
  const Result result = db.Run(
      "WITH added AS (INSERT INTO statstore.locks "
      "  (user_name, host_name, agent, heartbeat_at, expires_at) VALUES ($1, $2, $3, "
      "  clock_timestamp(), clock_timestamp() + make_interval(secs => $4)) RETURNING id), "
      "parts AS (INSERT INTO statstore.lock_components SELECT id, position, type, c, d, t, p "
      "  FROM added, unnest($5, $6, $7, $8, $9) WITH ORDINALITY n (type, c, d, t, p, position)) "
      "SELECT id FROM added",
      {request.user, request.hostname, request.agentInfo, int64_t{lifetime.count()}, types,
       catalogs, databases, tables, partitions});
  return result.begin().Int();
}

bool RenewLock(Connection& db, int64_t id, std::chrono::seconds lifetime) {
  const Result renewed = db.Run(
      "UPDATE statstore.locks SET heartbeat_at = clock_timestamp(), "
      "expires_at = clock_timestamp() + make_interval(secs => $2) WHERE id = $1 RETURNING id",
      {id, int64_t{lifetime.count()}});
  return !renewed.empty();
}

bool DeleteLock(Connection& db, int64_t id) {
  return !db.Run("DELETE FROM statstore.locks WHERE id = $1 RETURNING id", {id}).empty();
}

void MarkLockAcquired(Connection& db, int64_t id) {
  db.Run(
      "UPDATE statstore.locks SET acquired_at = clock_timestamp() "
      "WHERE id = $1 AND acquired_at IS NULL",
      {id});
}

std::vector<wire::ShowLocksResponseElement> ListLockComponents(Connection& db) {
  const Result result = db.Run(
      "SELECT l.id, c.position, c.lock_type, c.catalog_name, c.database_name, c.table_name, "
      "c.partition_name, l.user_name, l.host_name, l.agent, "
      "(date_part('epoch', l.heartbeat_at) * 1000)::bigint, "
      "(date_part('epoch', l.acquired_at) * 1000)::bigint "
      "FROM statstore.locks l JOIN statstore.lock_components c ON c.lock_id = l.id "
      "ORDER BY l.id, c.position");
  std::vector<wire::ShowLocksResponseElement> elements;
  for (Result::Row row : result) {
    wire::ShowLocksResponseElement& element = elements.emplace_back();
    element.lockid = row.Int();
    element.__set_lockIdInternal(row.Int());
    element.type = static_cast<wire::LockType::type>(row.Int());
    element.catname = row.Bytes();
    element.dbname = row.Bytes();
    if (const auto table = row.Optional<std::string>()) element.__set_tablename(*table);
    if (const auto partition = row.Optional<std::string>()) element.__set_partname(*partition);
    element.user = row.Bytes();
    element.hostname = row.Bytes();
    element.__set_agentInfo(std::string(row.Bytes()));
    element.lastheartbeat = row.Int();
    const auto acquired_at = row.Optional<int64_t>();
    if (acquired_at) element.__set_acquiredat(*acquired_at);
    element.state = acquired_at ? wire::LockState::ACQUIRED : wire::LockState::WAITING;
    element.__set_txnid(0);
  }
  return elements;
}

}  // namespace statstore::storage
