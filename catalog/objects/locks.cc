#include "catalog/objects/locks.h"

#include <algorithm>
#include <array>
#include <map>

#include "catalog/core/names.h"
#include "stats/partition_name.h"
#include "storage/lock_rows.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using LockPart = wire::ShowLocksResponseElement;

constexpr size_t kMaxLockComponents = 10'000;

// 0 for a database, 1 for a table, 2 for a partition.
int LevelOf(const LockPart& part) {
  return part.__isset.partname ? 2 : (part.__isset.tablename ? 1 : 0);
}

// For two components of which one is on, or within, the object of the other.
bool Conflict(const LockPart& a, const LockPart& b) {
  using Type = wire::LockType;
  if (LevelOf(a) > LevelOf(b)) return Conflict(b, a);
  if (a.type == Type::EXCLUSIVE) return true;
  // Hive shares a database to keep it from being dropped, not to keep its tables from changing.
  if (b.type == Type::EXCLUSIVE) return LevelOf(a) > 0 || LevelOf(b) == 0;
  if (a.type == Type::SHARED_READ || b.type == Type::SHARED_READ) return false;
  return a.type == Type::EXCL_WRITE || b.type == Type::EXCL_WRITE;
}

// Every component of every lock, each with the earliest lock that it must wait for.
std::vector<LockPart> ListWithBlockers(Connection& db) {
  // Of the components on one object, or on those within it, only the first of each type and level
  // can be the earliest blocker.
  using Firsts = std::map<std::pair<int, int>, const LockPart*>;
  struct Object {
    Firsts on;
    Firsts within;
  };
  std::map<std::vector<std::string_view>, Object> objects;
  std::vector<LockPart> all = storage::ListLockComponents(db);
  for (LockPart& part : all) {
    const auto meet = [&](const Firsts& firsts) {
      for (const auto& [kind, earlier] : firsts) {
        const int64_t before = part.__isset.blockedByExtId ? part.blockedByExtId : part.lockid;
        if (earlier->lockid < before && Conflict(*earlier, part)) {
          part.__set_blockedByExtId(earlier->lockid);
        }
      }
    };
    const std::array<std::string_view, 4> path{part.catname, part.dbname, part.tablename,
                                               part.partname};
    for (int level = 0; level <= LevelOf(part); ++level) {
      Object& object = objects[{path.begin(), path.begin() + level + 2}];
      const bool own = level == LevelOf(part);
      meet(object.on);
      if (own) meet(object.within);
      (own ? object.on : object.within).try_emplace({part.type, LevelOf(part)}, &part);
    }
  }
  return all;
}

wire::LockResponse TryToGrant(Connection& db, int64_t id) {
  const bool blocked = std::ranges::any_of(ListWithBlockers(db), [&](const LockPart& part) {
    return part.lockid == id && part.__isset.blockedByExtId;
  });
  if (!blocked) storage::MarkLockAcquired(db, id);
  wire::LockResponse response;
  response.lockid = id;
  response.state = blocked ? wire::LockState::WAITING : wire::LockState::ACQUIRED;
  return response;
}

void RequireLock(bool exists, int64_t id) {
  if (!exists) {
    throw Error(ErrorCode::kNoSuchLock, "No such lock {}: it was released, or has expired", id);
  }
}

void NormalizeComponent(wire::LockComponent& component) {
  if (component.type < wire::LockType::SHARED_READ || component.type > wire::LockType::EXCL_WRITE) {
    throw Error(ErrorCode::kInvalidInput, "{} is not a lock type",
                static_cast<int>(component.type));
  }
  const TableName name = NameTable(component.dbname, component.tablename, component.catName);
  component.catName = name.catalog;
  component.dbname = name.database;
  component.tablename = name.table;
  component.partitionname = NormalizePartitionName(component.partitionname);
  component.__isset.tablename = !name.table.empty();
  component.__isset.partitionname = !name.table.empty() && !component.partitionname.empty();
}

}  // namespace

void RejectTransaction(int64_t id) {
  if (id == 0) return;
  throw Error(ErrorCode::kNoSuchTransaction,
              "No such transaction {}: statstore does not support Hive ACID transactions", id);
}

wire::LockResponse RequestLock(Metastore& metastore, wire::LockRequest request) {
  RejectTransaction(request.txnid);
  if (request.component.empty() || request.component.size() > kMaxLockComponents) {
    throw Error(ErrorCode::kInvalidInput, "a lock must have 1 to {} components",
                kMaxLockComponents);
  }
  std::ranges::for_each(request.component, NormalizeComponent);
  if (!request.__isset.agentInfo) request.agentInfo = "Unknown";
  return metastore.pool.Write([&](Connection& db) {
    storage::EnterLockTable(db);
    return TryToGrant(db, storage::InsertLock(db, request, metastore.options.lock_timeout));
  });
}

wire::LockResponse CheckLock(Metastore& metastore, int64_t id) {
  return metastore.pool.Write([&](Connection& db) {
    storage::EnterLockTable(db);
    RequireLock(storage::RenewLock(db, id, metastore.options.lock_timeout), id);
    return TryToGrant(db, id);
  });
}

void HeartbeatLock(Metastore& metastore, int64_t id) {
  metastore.pool.Write([&](Connection& db) {
    storage::EnterLockTable(db);
    RequireLock(storage::RenewLock(db, id, metastore.options.lock_timeout), id);
  });
}

void ReleaseLock(Metastore& metastore, int64_t id) {
  metastore.pool.Write([&](Connection& db) {
    storage::EnterLockTable(db);
    RequireLock(storage::DeleteLock(db, id), id);
  });
}

std::vector<LockPart> ListLocks(Metastore& metastore) {
  return metastore.pool.Write([](Connection& db) {
    storage::EnterLockTable(db);
    return ListWithBlockers(db);
  });
}

}  // namespace statstore::catalog
