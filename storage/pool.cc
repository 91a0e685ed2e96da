#include "storage/pool.h"

#include "common/call_context.h"
#include "common/lock_order.h"

namespace statstore::storage {
namespace {

constexpr int kMaxAttempts = 5;

}  // namespace

void Pool::Retry(Mode mode, const Step& body) {
  const RankedHold hold(LockRank::kConnection);
  for (int attempt = 1;; ++attempt) {
    CallContext::Current().Check();
    if (endpoint_.silent() && endpoint_.CheckSilent()) {
      throw Error(ErrorCode::kUnavailable, "{}", endpoint_.SilenceMessage());
    }
    std::unique_ptr<Connection> db = Acquire();
    try {
      if (!db) db = std::make_unique<Connection>(endpoint_);
      Attempt(*db, mode, body);
      Release(std::move(db));
      return;
    } catch (const TransientError&) {
      Release(std::move(db));
      if (attempt == kMaxAttempts || endpoint_.silent()) throw;
    } catch (...) {
      Release(std::move(db));
      throw;
    }
  }
}

void Pool::WriteOn(Connection& db, const Step& body) {
  try {
    Attempt(db, Mode::kWrite, body);
  } catch (...) {
    db.RollBack();
    throw;
  }
}

void Pool::WriteFromSnapshotOn(Connection& db, const Step& body) {
  WriteOn(db, [&](Connection& /*db*/) {
    db.Queue("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    body(db);
  });
}

Pool::Usage Pool::CurrentUsage() {
  const std::lock_guard lock(mutex_);
  return {lent_, idle_.size(), capacity_};
}

void Pool::Attempt(Connection& db, Mode mode, const Step& body) {
  if (mode == Mode::kBare) {
    body(db);
    return;
  }
  db.Queue(mode == Mode::kWrite ? "BEGIN" : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  body(db);
  if (mode == Mode::kWrite) CallContext::Current().Check();
  try {
    db.Run("COMMIT");
  } catch (const TransientError& error) {
    if (mode != Mode::kWrite || error.code() != ErrorCode::kUnavailable) throw;
    throw UncertainCommit(ErrorCode::kUnavailable, "the change may or may not be stored: {}",
                          error.what());
  }
}

// Returns null when the caller should open the connection itself, outside the lock.
std::unique_ptr<Connection> Pool::Acquire() {
  std::unique_lock lock(mutex_);
  released_.wait(lock, [this] { return lent_ < capacity_; });
  ++lent_;
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

void Pool::Release(std::unique_ptr<Connection> connection) {
  const bool reusable = connection && connection->Reset();
  const std::lock_guard lock(mutex_);
  --lent_;
  if (reusable) {
    idle_.push_back(std::move(connection));
  } else {
    idle_.clear();  // Whatever broke this connection has most likely broken the others.
  }
  released_.notify_one();
}

}  // namespace statstore::storage
