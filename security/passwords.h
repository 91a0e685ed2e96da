// SASL's PLAIN mechanism (RFC 4616).
#pragma once

#include <map>
#include <memory>
#include <string>

#include "security/sasl.h"

namespace statstore::security {

// Hashes by user, from lines of "user:hash" as htpasswd -B writes them. Blank lines and those that
// start with "#" are passed over. Throws kInvalidInput, naming the line.
std::map<std::string, std::string> ReadPasswordFile(const std::string& path);

// Reads the file at the login, so a change to it needs no restart.
std::unique_ptr<SaslMechanism> AcceptPassword(std::string path);
std::unique_ptr<SaslMechanism> OfferPassword(std::string user, std::string password);

}  // namespace statstore::security
