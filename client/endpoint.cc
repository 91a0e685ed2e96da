#include "client/endpoint.h"

#include "common/error.h"
#include "common/small_file.h"
#include "common/text.h"

namespace statstore {
namespace {

// Messages repeat no value, which may be a password in the wrong place.
void ReadSettings(std::string_view query, Endpoint& endpoint) {
  std::string tls;
  std::string password_file;
  const std::map<std::string_view, std::string*> fields{{"tls", &tls},
                                                        {"ca", &endpoint.ca},
                                                        {"cert", &endpoint.cert},
                                                        {"key", &endpoint.key},
                                                        {"user", &endpoint.user},
                                                        {"password_file", &password_file},
                                                        {"principal", &endpoint.principal}};
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) throw Error(ErrorCode::kInvalidInput, "in a server's address, {}", rule);
  };
  for (const std::string_view setting : Split(query, '&')) {
    const size_t equals = setting.find('=');
    const auto field = fields.find(setting.substr(0, equals));
    require(field != fields.end() && equals < setting.size() - 1,
            "each setting is NAME=VALUE, and the names are tls, ca, cert, key, user, password_file "
            "and principal");
    *field->second = setting.substr(equals + 1);
  }
  require(tls.empty() || tls == "true", "tls can only be true");
  require(endpoint.user.empty() == password_file.empty(), "user and password_file go together");
  require(endpoint.user.empty() || endpoint.principal.empty(), "give user or principal, not both");
  require(endpoint.key.empty() || !endpoint.cert.empty(), "key needs cert");
  endpoint.tls = !tls.empty();
  if (!password_file.empty()) endpoint.password = ReadSecret(password_file);
}

}  // namespace

Endpoint Endpoint::Parse(std::string_view uri) {
  const size_t query = uri.find('?');
  const std::string_view address = uri.substr(0, query);
  if (address.find('@') != std::string_view::npos) {
    throw Error(ErrorCode::kInvalidInput,
                "give a user as thrift://HOST:PORT?user=NAME&password_file=FILE");
  }
  std::string_view host =
      address.starts_with("thrift://") ? address.substr(address.find("//") + 2) : address;
  if (host.ends_with('/')) host.remove_suffix(1);
  Endpoint endpoint;
  std::optional<uint16_t> port = endpoint.port;
  if (const size_t colon = host.rfind(':');
      colon != std::string_view::npos && !host.ends_with(']')) {
    port = ParseNumber<uint16_t>(host.substr(colon + 1));
    host = host.substr(0, colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (!port || host.empty() || host.find_first_of("/,") != std::string_view::npos) {
    throw Error(ErrorCode::kInvalidInput, "'{}' is not of the form thrift://HOST:PORT", address);
  }
  endpoint.host = host;
  endpoint.port = *port;
  if (query != std::string_view::npos) ReadSettings(uri.substr(query + 1), endpoint);
  return endpoint;
}

std::string Endpoint::ToString() const {
  return host.find(':') == std::string::npos ? fmt::format("thrift://{}:{}", host, port)
                                             : fmt::format("thrift://[{}]:{}", host, port);
}

}  // namespace statstore
