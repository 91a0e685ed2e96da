#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <unordered_map>

#include "common/error.h"
#include "storage/postgres_endpoint.h"
#include "storage/sql_values.h"

namespace statstore::storage {

// A failure that running the transaction again may cure: a deadlock, or a lost connection.
class TransientError : public Error {
 public:
  using Error::Error;
};

// One session with PostgreSQL. Every call blocks, for as long as PostgreSQL shows signs of life.
// For one thread at a time.
class Connection {
 public:
  explicit Connection(PostgresEndpoint& endpoint);

  // Runs a statement, preparing it on first use. `sql` must be a string literal: its address
  // identifies the prepared statement, and users' text belongs in `parameters`.
  Result Run(const char* sql, std::initializer_list<Parameter> parameters = {});

  // Sends a statement whose rows are of no use, and does not wait for it. So it costs no round
  // trip, and its failure is thrown by a later call. Only within a transaction, or to begin one.
  void Queue(const char* sql, std::initializer_list<Parameter> parameters = {});

  // As Run, but holds one row at a time, and throws once the call is no longer wanted. `visit` must
  // not use the connection.
  void Stream(const char* sql, std::initializer_list<Parameter> parameters,
              const std::function<void(Result::Row)>& visit);

  // Runs statements that take no parameters.
  void RunScript(const char* sql);

  // Differs once PostgreSQL has restarted or another has taken its place. A replica that lagged
  // gives out ids and versions again, so those mean the same only within one incarnation.
  int64_t incarnation() const { return incarnation_; }

  // Keeps it from being used again. A new connection looks for the host that takes writes now.
  void GiveUp() { given_up_ = true; }

  void NoteSessionLock() { holds_session_locks_ = true; }

  // These end any transaction, and return false if the session is lost. Reset also releases any
  // session locks.
  bool RollBack();
  bool Reset();

 private:
  const std::string& Prepare(const char* sql, std::initializer_list<Parameter> parameters);
  void Send(const std::string& prepared, std::initializer_list<Parameter> parameters);
  // Waits for all that was sent. Returns the first failure, or else the last result. Null if
  // nothing was under way.
  pg_result* Settle();
  // Throws the failure of any queued statement, and drops what is left of a stream.
  void ClearTheWay();
  pg_result* NextResult();
  bool has_queue() const;
  // `accepted` is the result of one of libpq's PQsend functions.
  void Flush(int accepted);
  // Waits for any of poll's `events`, and takes in what has arrived.
  void Await(short events);
  Result Check(pg_result* raw);

  PostgresEndpoint& endpoint_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  std::unordered_map<const char*, std::string> prepared_;
  int64_t incarnation_ = 0;
  bool holds_session_locks_ = false;
  bool given_up_ = false;
};

}  // namespace statstore::storage
