// SASL's GSSAPI mechanism (RFC 4752), with each of Hadoop's three levels of protection.
#pragma once

#include <memory>
#include <string>

#include "security/sasl.h"

namespace statstore::security {

// Accepts tickets for any principal in the keytab. Throws kAccessDenied if it cannot be used.
std::unique_ptr<SaslMechanism> AcceptKerberos(const std::string& keytab);

// Uses the caller's ticket cache, or the keytab that KRB5_CLIENT_KTNAME names, and picks the
// strongest protection that the server offers.
std::unique_ptr<SaslMechanism> OfferKerberos(const std::string& server_principal);

}  // namespace statstore::security
