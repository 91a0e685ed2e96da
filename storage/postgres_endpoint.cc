#include "storage/postgres_endpoint.h"

#include <libpq-fe.h>

#include <memory>

#include "common/error.h"
#include "common/text.h"

namespace statstore::storage {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kAnswerHolds{1};

// libpq's messages repeat what they cannot use, and a password with an unescaped "@" or "/" ends up
// in the host, the port or the database's name.
bool IsWellFormed(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  // A bare word is a database's name.
  if (!options) return url.find_first_of("=:@") == std::string::npos;
  const size_t scheme = url.find("://");
  if (scheme == std::string::npos) return true;
  const std::string_view rest = std::string_view(url).substr(scheme + 3);
  const size_t at = rest.substr(0, rest.find('?')).rfind('@');
  return at == std::string_view::npos || at == rest.find_first_of("@/");
}

}  // namespace

PostgresEndpoint::PostgresEndpoint(Options options)
    : options_(std::move(options)), timeout_text_(std::to_string(options_.timeout.count())) {
  if (!IsWellFormed(options_.url)) {
    throw Error(ErrorCode::kInvalidInput,
                "--postgres is not of the form postgresql://USER@HOST:PORT/DATABASE. A password "
                "in it must be percent-encoded; --postgres_password_file is simpler");
  }
  // Settings in the URL override those before it. The keepalives end a connection to a host that
  // has gone, even when another has taken its address.
  const std::initializer_list<std::pair<const char*, const char*>> settings{
      {"connect_timeout", timeout_text_.c_str()},
      {"application_name", "statstored"},
      {"target_session_attrs", "read-write"},
      {"keepalives_idle", "10"},
      {"keepalives_interval", "5"},
      {"keepalives_count", "4"},
      {"tcp_user_timeout", "30000"},
      {"dbname", options_.url.c_str()},
      {"password", options_.password.c_str()},
      {nullptr, nullptr}};
  for (const auto& [key, value] : settings) {
    keys_.push_back(key);
    values_.push_back(value);
  }
}

pg_conn* PostgresEndpoint::Connect() {
  const Clock::time_point start = Clock::now();
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection(
      PQconnectdbParams(keys_.data(), values_.data(), /*expand_dbname=*/1), PQfinish);
  if (PQstatus(connection.get()) == CONNECTION_OK) return connection.release();
  // libpq counts its timeout in whole seconds of the clock.
  if (Clock::now() - start >= options_.timeout - std::chrono::seconds(1)) silent_ = true;
  throw Error(ErrorCode::kUnavailable, "cannot connect to PostgreSQL: {}",
              Trim(PQerrorMessage(connection.get())));
}

bool PostgresEndpoint::CheckSilent() {
  const std::unique_lock lock(checking_, std::try_to_lock);
  if (lock && (silent_ || Clock::now() > answered_at_ + kAnswerHolds)) {
    silent_ = PQpingParams(keys_.data(), values_.data(), /*expand_dbname=*/1) == PQPING_NO_RESPONSE;
    answered_at_ = Clock::now();
  }
  return silent_;
}

bool PostgresEndpoint::IsHostSilent(const pg_conn* connection) const {
  if (options_.url.find(',') == std::string::npos) return false;
  std::vector<const char*> keys = keys_;
  std::vector<const char*> values = values_;
  keys.insert(keys.end() - 1, {"host", "hostaddr", "port"});
  values.insert(values.end() - 1, {PQhost(connection), PQhostaddr(connection), PQport(connection)});
  return PQpingParams(keys.data(), values.data(), /*expand_dbname=*/1) == PQPING_NO_RESPONSE;
}

std::string PostgresEndpoint::SilenceMessage() const {
  return fmt::format("PostgreSQL does not answer (--postgres_timeout is {} s)", timeout_text_);
}

}  // namespace statstore::storage
