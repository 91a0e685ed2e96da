#include "storage/connection.h"

#include <libpq-fe.h>

#include <array>
#include <utility>

#include "common/text.h"

namespace statstore::storage {
namespace {

constexpr int kBinaryFormat = 1;

pg_conn* Connect(const std::string& url) {
  // Settings in the URL override those before it.
  const std::array<const char*, 4> keys{"connect_timeout", "application_name", "dbname", nullptr};
  const std::array<const char*, 4> values{"5", "statstored", url.c_str(), nullptr};
  return PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1);
}

}  // namespace

Result::Result(pg_result* result) : result_(result, PQclear) {}

int Result::size() const { return PQntuples(get()); }

std::optional<std::string_view> Result::Cell(int row, int column) const {
  if (PQgetisnull(get(), row, column) != 0) return std::nullopt;
  return std::string_view(PQgetvalue(get(), row, column), PQgetlength(get(), row, column));
}

Connection::Connection(const std::string& url) : connection_(Connect(url), PQfinish) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    throw Error(ErrorCode::kUnavailable, "cannot connect to PostgreSQL: {}",
                Trim(PQerrorMessage(connection_.get())));
  }
  // Every statement is written to be driven by its parameters through an index. Left to its
  // statistics, which lag far behind a bulk load, the planner would scan or hash whole tables.
  RunScript(
      "SET plan_cache_mode = force_generic_plan; SET jit = off; SET enable_seqscan = off;"
      "SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_bitmapscan = off;"
      "SET max_parallel_workers_per_gather = 0; SET client_min_messages = warning;"
      "SET default_transaction_isolation = 'read committed'");
}

Result Connection::Run(const char* sql, std::initializer_list<Parameter> parameters) {
  Send(sql, parameters);
  return Receive();
}

Result Connection::Receive() {
  pg_result* last = nullptr;
  while (pg_result* next = PQgetResult(connection_.get())) PQclear(std::exchange(last, next));
  return Check(last);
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
  auto prepared = prepared_.find(sql);
  if (prepared == prepared_.end()) {
    std::string name = fmt::format("s{}", prepared_.size());
    Check(PQprepare(connection_.get(), name.c_str(), sql, count, types.data()));
    prepared = prepared_.emplace(sql, std::move(name)).first;
  }
  const std::vector<int> formats(count, kBinaryFormat);
  if (PQsendQueryPrepared(connection_.get(), prepared->second.c_str(), count, values.data(),
                          lengths.data(), formats.data(), kBinaryFormat) == 0) {
    Check(nullptr);
  }
}

void Connection::RunScript(const char* sql) { Check(PQexec(connection_.get(), sql)); }

bool Connection::Reset() {
  try {
    if (PQtransactionStatus(connection_.get()) != PQTRANS_IDLE) RunScript("ROLLBACK");
    if (std::exchange(holds_session_locks_, false)) RunScript("SELECT pg_advisory_unlock_all()");
    return true;
  } catch (const Error&) {
    return false;
  }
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
