#pragma once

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

  // The two halves of Run, so that PostgreSQL can work while the caller does. Nothing else may be
  // run between them.
  void Send(const char* sql, std::initializer_list<Parameter> parameters);
  Result Receive();

  // Runs statements that take no parameters.
  void RunScript(const char* sql);

  void NoteSessionLock() { holds_session_locks_ = true; }

  // These end any transaction, and return false if the session is lost. Reset also releases any
  // session locks.
  bool RollBack();
  bool Reset();

 private:
  // `accepted` is the result of one of libpq's PQsend functions.
  void Flush(int accepted);
  pg_result* LastResult();
  // Waits for any of poll's `events`, and takes in what has arrived.
  void Await(short events);
  Result Check(pg_result* raw) const;

  PostgresEndpoint& endpoint_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  std::unordered_map<const char*, std::string> prepared_;
  bool holds_session_locks_ = false;
  bool given_up_ = false;
};

}  // namespace statstore::storage
