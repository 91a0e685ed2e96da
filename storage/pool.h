#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

#include "storage/connection.h"

namespace statstore::storage {

// Up to `capacity` connections, opened on demand. Thread-safe; every call blocks. While
// PostgreSQL is silent, one call at a time waits for it and the others fail at once.
//
// After a deadlock or a lost connection the body runs again, so it must have no effect outside
// the transaction that it cannot take back. A body must not call into the pool. A call that is late
// or cancelled, as its CallContext says, gets no connection and commits nothing.
class Pool {
 public:
  Pool(PostgresEndpoint::Options postgres, size_t capacity)
      : endpoint_(std::move(postgres)), capacity_(capacity) {}

  struct Usage {
    size_t lent = 0;
    size_t idle = 0;
    size_t capacity = 0;
  };
  Usage CurrentUsage();

  // For a body of one statement, which needs no transaction around it.
  template <typename Body>
  auto ReadOnce(Body&& body) {
    return Call(Mode::kBare, body);
  }

  // The body's statements see one snapshot.
  template <typename Body>
  auto Read(Body&& body) {
    return Call(Mode::kSnapshot, body);
  }

  // The same within ReadOnce, whose body has found that one statement will not do.
  using Step = std::function<void(Connection&)>;
  static void ReadOn(Connection& db, const Step& body) { Attempt(db, Mode::kSnapshot, body); }

  // Commits if the body returns and rolls back if it throws.
  template <typename Body>
  auto Write(Body&& body) {
    return Call(Mode::kWrite, body);
  }

  // Lends one connection, outside any transaction, for work that needs locks to outlast one.
  void Borrow(const Step& body) { Retry(Mode::kBare, body); }
  // Write, on a borrowed connection.
  static void WriteOn(Connection& db, const Step& body);
  // The same for a body whose statements see one snapshot.
  static void WriteFromSnapshotOn(Connection& db, const Step& body);

 private:
  enum class Mode { kBare, kSnapshot, kWrite };

  template <typename Body>
  auto Call(Mode mode, Body& body) {
    using Value = std::invoke_result_t<Body&, Connection&>;
    if constexpr (std::is_void_v<Value>) {
      Retry(mode, std::ref(body));
    } else {
      std::optional<Value> value;
      Retry(mode, [&](Connection& db) { value.emplace(body(db)); });
      return std::move(*value);
    }
  }

  void Retry(Mode mode, const Step& body);
  static void Attempt(Connection& db, Mode mode, const Step& body);
  std::unique_ptr<Connection> Acquire();
  void Release(std::unique_ptr<Connection> connection);

  PostgresEndpoint endpoint_;
  const size_t capacity_;

  std::mutex mutex_;
  std::condition_variable released_;
  std::vector<std::unique_ptr<Connection>> idle_;  // Guarded by mutex_.
  size_t lent_ = 0;                                // Guarded by mutex_.
};

// The connection was lost while committing, so the write may or may not have happened.
class UncertainCommit : public Error {
 public:
  using Error::Error;
};

}  // namespace statstore::storage
