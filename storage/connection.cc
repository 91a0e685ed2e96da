#include "storage/connection.h"

#include <libpq-fe.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <utility>

#include "common/text.h"

namespace statstore::storage {
namespace {

constexpr int kBinaryFormat = 1;
constexpr int kQuietMillis = 1'000;

}  // namespace

Result::Result(pg_result* result) : result_(result, PQclear) {}

int Result::size() const { return PQntuples(get()); }

std::optional<std::string_view> Result::Cell(int row, int column) const {
  if (PQgetisnull(get(), row, column) != 0) return std::nullopt;
  return std::string_view(PQgetvalue(get(), row, column), PQgetlength(get(), row, column));
}

Connection::Connection(PostgresEndpoint& endpoint)
    : endpoint_(endpoint), connection_(endpoint.Connect(), PQfinish) {
  PQsetnonblocking(connection_.get(), 1);
  // Every statement is written to be driven by its parameters through an index. Left to its
  // statistics, which lag far behind a bulk load, the planner would scan or hash whole tables.
  // The keepalives release the locks of a server whose host has gone.
  RunScript(
      "SET plan_cache_mode = force_generic_plan; SET jit = off; SET enable_seqscan = off;"
      "SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_bitmapscan = off;"
      "SET max_parallel_workers_per_gather = 0; SET client_min_messages = warning;"
      "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;"
      "SET default_transaction_isolation = 'read committed'");
}

Result Connection::Run(const char* sql, std::initializer_list<Parameter> parameters) {
  Send(sql, parameters);
  return Receive();
}

Result Connection::Receive() { return Check(LastResult()); }

void Connection::Await(short events) {
  pollfd socket{.fd = PQsocket(connection_.get()), .events = events};
  // The end of a reply may have left the socket, and wait inside TLS.
  const auto* tls = static_cast<SSL*>(PQsslStruct(connection_.get(), "OpenSSL"));
  const bool arrived = tls != nullptr && SSL_pending(tls) > 0;
  while (!given_up_ && !arrived && socket.fd >= 0 && poll(&socket, 1, kQuietMillis) <= 0) {
    given_up_ = endpoint_.CheckSilent();
  }
  if (given_up_) throw TransientError(ErrorCode::kUnavailable, "{}", endpoint_.SilenceMessage());
  if (PQconsumeInput(connection_.get()) == 0) Check(nullptr);
}

void Connection::Flush(int accepted) {
  if (accepted == 0) Check(nullptr);
  while (const int unsent = PQflush(connection_.get())) {
    if (unsent < 0) Check(nullptr);
    Await(POLLIN | POLLOUT);
  }
}

// Null if no statement is under way.
pg_result* Connection::LastResult() {
  std::unique_ptr<pg_result, void (*)(pg_result*)> last(nullptr, PQclear);
  while (true) {
    while (PQisBusy(connection_.get()) != 0) Await(POLLIN);
    pg_result* next = PQgetResult(connection_.get());
    if (next == nullptr) return last.release();
    last.reset(next);
  }
}

void Connection::Send(const char* sql, std::initializer_list<Parameter> parameters) {
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const Parameter& parameter : parameters) {
    types.push_back(parameter.oid);
    values.push_back(parameter.bytes ? parameter.bytes->data() : nullptr);
    lengths.push_back(parameter.bytes ? static_cast<int>(parameter.bytes->size()) : 0);
  }
  const int count = static_cast<int>(parameters.size());
  PQclear(LastResult());
  auto prepared = prepared_.find(sql);
  if (prepared == prepared_.end()) {
    std::string name = fmt::format("s{}", prepared_.size());
    Flush(PQsendPrepare(connection_.get(), name.c_str(), sql, count, types.data()));
    Receive();
    prepared = prepared_.emplace(sql, std::move(name)).first;
  }
  const std::vector<int> formats(count, kBinaryFormat);
  Flush(PQsendQueryPrepared(connection_.get(), prepared->second.c_str(), count, values.data(),
                            lengths.data(), formats.data(), kBinaryFormat));
}

void Connection::RunScript(const char* sql) {
  PQclear(LastResult());
  Flush(PQsendQuery(connection_.get(), sql));
  Receive();
}

bool Connection::RollBack() try {
  if (given_up_) return false;
  if (PQtransactionStatus(connection_.get()) != PQTRANS_IDLE) RunScript("ROLLBACK");
  return true;
} catch (const Error&) {
  return false;
}

bool Connection::Reset() try {
  if (!RollBack()) return false;
  if (std::exchange(holds_session_locks_, false)) RunScript("SELECT pg_advisory_unlock_all()");
  return true;
} catch (const Error&) {
  return false;
}

Result Connection::Check(pg_result* raw) const {
  Result result(raw);
  const ExecStatusType status = PQresultStatus(raw);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return result;

  const char* primary = PQresultErrorField(raw, PG_DIAG_MESSAGE_PRIMARY);
  const std::string_view message = Trim(primary ? primary : PQerrorMessage(connection_.get()));
  const char* field = PQresultErrorField(raw, PG_DIAG_SQLSTATE);
  const std::string_view state = field ? field : "";
  if (PQstatus(connection_.get()) != CONNECTION_OK || state.starts_with("57P")) {
    throw TransientError(ErrorCode::kUnavailable, "lost the connection to PostgreSQL: {}", message);
  }
  // Class 40 is deadlocks. A unique violation means that another transaction took a name after
  // this one found it free; the next attempt will see it and report it properly.
  if (state.starts_with("40") || state == "23505") {
    throw TransientError(ErrorCode::kFailed, "PostgreSQL: {}", message);
  }
  throw Error(ErrorCode::kFailed, "PostgreSQL: {}", message);
}

}  // namespace statstore::storage
