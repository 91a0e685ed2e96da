#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace statstore {

// Where a server is, and how to log in to it.
struct Endpoint {
  // Reads "thrift://host:port?name=value&...". The scheme, the port and the settings may be left
  // out. The settings are named as the fields are, but the password comes from `password_file`.
  // Throws kInvalidInput.
  static Endpoint Parse(std::string_view uri);

  // Without the settings.
  std::string ToString() const;

  std::string host;
  uint16_t port = 9083;

  // `ca`, `cert` and `user` each imply it.
  bool tls = false;
  // PEM files: the authorities to trust in place of the system's, and the client's own identity.
  std::string ca;
  std::string cert;
  std::string key;

  // For SASL PLAIN.
  std::string user;
  std::string password;

  // For Kerberos: the server's principal, in which _HOST stands for `host`.
  std::string principal;
};

}  // namespace statstore
