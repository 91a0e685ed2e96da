#pragma once

#include "catalog/objects/locks.h"
#include "server/handlers/base.h"
#include "stats/partition_name.h"

namespace statstore::server {

class LockHandlers : public virtual HandlerBase {
 public:
  void lock(wire::LockResponse& out, const wire::LockRequest& request) override {
    for (const wire::LockComponent& part : request.component) {
      StoredName(part.dbname, part.tablename, part.catName);
    }
    out = catalog::RequestLock(store(), request);
  }
  void check_lock(wire::LockResponse& out, const wire::CheckLockRequest& request) override {
    out = catalog::CheckLock(store(), request.lockid);
  }
  void heartbeat(const wire::HeartbeatRequest& request) override {
    catalog::RejectTransaction(request.txnid);
    if (request.lockid != 0) catalog::HeartbeatLock(store(), request.lockid);
  }
  void unlock(const wire::UnlockRequest& request) override {
    NoteObject(fmt::format("lock {}", request.lockid));
    catalog::ReleaseLock(store(), request.lockid);
  }

  void show_locks(wire::ShowLocksResponse& out, const wire::ShowLocksRequest& request) override {
    const TableName wanted = Table(request.dbname, request.tablename, request.catname);
    const std::string partition = NormalizePartitionName(request.partname);
    const bool names_catalog = !request.catname.empty() || request.dbname.starts_with('@');
    const auto passes = [](Text filter, Text value) { return filter.empty() || filter == value; };
    for (wire::ShowLocksResponseElement& part : catalog::ListLocks(store())) {
      if (passes(names_catalog ? wanted.catalog : "", part.catname) &&
          passes(wanted.database, part.dbname) && passes(wanted.table, part.tablename) &&
          passes(partition, part.partname) && request.txnid == 0) {
        out.locks.push_back(std::move(part));
      }
    }
  }
};

}  // namespace statstore::server
