#include "storage/connection.h"

#include <libpq-fe.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <utility>

#include "common/call_context.h"
#include "common/text.h"

namespace statstore::storage {
namespace {

constexpr int kBinaryFormat = 1;
constexpr std::string_view kReadOnlyState = "25006";
constexpr size_t kRowsBetweenChecks = 64;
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
  // The keepalives release the locks of a server whose host has gone. So no idle timeout is
  // needed, and one would end a session that holds locks while the server moves or deletes files.
  RunScript(
      "SET plan_cache_mode = force_generic_plan; SET jit = off; SET enable_seqscan = off;"
      "SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_bitmapscan = off;"
      "SET max_parallel_workers_per_gather = 0; SET client_min_messages = warning;"
      "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;"
      "SET idle_in_transaction_session_timeout = 0; SET idle_session_timeout = 0;"
      "SET default_transaction_isolation = 'read committed'");
  incarnation_ = Run("SELECT (extract(epoch FROM pg_postmaster_start_time()) * 1000000)::bigint")
                     .begin()
                     .Int();
}

Result Connection::Run(const char* sql, std::initializer_list<Parameter> parameters) {
  const std::string& prepared = Prepare(sql, parameters);
  if (!has_queue()) ClearTheWay();
  Send(prepared, parameters);
  return Check(Settle());
}

void Connection::Queue(const char* sql, std::initializer_list<Parameter> parameters) {
  const std::string& prepared = Prepare(sql, parameters);
  if (!has_queue()) {
    ClearTheWay();
    if (PQenterPipelineMode(connection_.get()) == 0) Check(nullptr);
  }
  Send(prepared, parameters);
}

void Connection::Stream(const char* sql, std::initializer_list<Parameter> parameters,
                        const std::function<void(Result::Row)>& visit) {
  const std::string& prepared = Prepare(sql, parameters);
  ClearTheWay();
  Send(prepared, parameters);
  PQsetSingleRowMode(connection_.get());
  pg_result* next = NextResult();
  for (size_t rows = 1; PQresultStatus(next) == PGRES_SINGLE_TUPLE; next = NextResult(), ++rows) {
    const Result row(next);
    if (rows % kRowsBetweenChecks == 0) CallContext::Current().Check();
    visit(row.begin());
  }
  Check(next);
  ClearTheWay();
}

void Connection::RunScript(const char* sql) {
  ClearTheWay();
  Flush(PQsendQuery(connection_.get(), sql));
  Check(Settle());
}

bool Connection::has_queue() const {
  return PQpipelineStatus(connection_.get()) != PQ_PIPELINE_OFF;
}

void Connection::ClearTheWay() {
  if (has_queue()) {
    Check(Settle());
  } else {
    PQclear(Settle());
  }
}

void Connection::Await(short events) {
  pollfd socket{.fd = PQsocket(connection_.get()), .events = events};
  // The end of a reply may have left the socket, and wait inside TLS.
  const auto* tls = static_cast<SSL*>(PQsslStruct(connection_.get(), "OpenSSL"));
  const bool arrived = tls != nullptr && SSL_pending(tls) > 0;
  while (!given_up_ && !arrived && socket.fd >= 0 && poll(&socket, 1, kQuietMillis) <= 0) {
    given_up_ = endpoint_.CheckSilent() || endpoint_.IsHostSilent(connection_.get());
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

pg_result* Connection::NextResult() {
  while (PQisBusy(connection_.get()) != 0) Await(POLLIN);
  return PQgetResult(connection_.get());
}

pg_result* Connection::Settle() {
  const bool queued = has_queue();
  if (queued) Flush(PQpipelineSync(connection_.get()));
  std::unique_ptr<pg_result, void (*)(pg_result*)> kept(nullptr, PQclear);
  while (true) {
    decltype(kept) next(NextResult(), PQclear);
    // In a queue, null only ends one statement's results.
    if (!next && (!queued || PQstatus(connection_.get()) != CONNECTION_OK)) break;
    if (!next) continue;
    if (PQresultStatus(next.get()) == PGRES_PIPELINE_SYNC) {
      PQexitPipelineMode(connection_.get());
      break;
    }
    if (!kept || PQresultStatus(kept.get()) != PGRES_FATAL_ERROR) kept = std::move(next);
  }
  return kept.release();
}

const std::string& Connection::Prepare(const char* sql,
                                       std::initializer_list<Parameter> parameters) {
  if (const auto found = prepared_.find(sql); found != prepared_.end()) return found->second;
  std::vector<Oid> types;
  for (const Parameter& parameter : parameters) types.push_back(parameter.oid);
  std::string name = fmt::format("s{}", prepared_.size());
  ClearTheWay();
  Flush(PQsendPrepare(connection_.get(), name.c_str(), sql, static_cast<int>(types.size()),
                      types.data()));
  Check(Settle());
  return prepared_.emplace(sql, std::move(name)).first->second;
}

void Connection::Send(const std::string& prepared, std::initializer_list<Parameter> parameters) {
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const Parameter& parameter : parameters) {
    values.push_back(parameter.bytes ? parameter.bytes->data() : nullptr);
    lengths.push_back(parameter.bytes ? static_cast<int>(parameter.bytes->size()) : 0);
  }
  const std::vector<int> formats(values.size(), kBinaryFormat);
  Flush(PQsendQueryPrepared(connection_.get(), prepared.c_str(), static_cast<int>(values.size()),
                            values.data(), lengths.data(), formats.data(), kBinaryFormat));
}

bool Connection::RollBack() try {
  if (given_up_) return false;
  PQclear(Settle());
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

Result Connection::Check(pg_result* raw) {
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
  if (state == kReadOnlyState) {
    GiveUp();
    throw TransientError(ErrorCode::kUnavailable, "PostgreSQL is read-only: {}", message);
  }
  // Class 40 is deadlocks. A unique violation means that another transaction took a name after
  // this one found it free; the next attempt will see it and report it properly.
  if (state.starts_with("40") || state == "23505") {
    throw TransientError(ErrorCode::kFailed, "PostgreSQL: {}", message);
  }
  throw Error(ErrorCode::kFailed, "PostgreSQL: {}", message);
}

}  // namespace statstore::storage
