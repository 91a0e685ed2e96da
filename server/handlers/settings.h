// Hive's configuration keys, as far as they mean anything here. Each is known under both its
// names: "hive.metastore.x" and "metastore.x".
#pragma once

#include <optional>
#include <string>

#include "server/handlers/service.h"
#include "server/transport/session.h"

namespace statstore::server {

inline constexpr const char* kCheckColumnTypes = "metastore.disallow.incompatible.col.type.changes";

// The settings that a client may change for its connection. These throw for any other key.
std::string GetSetting(const Session& session, const ServiceOptions& options,
                       const std::string& key);
void ChangeSetting(Session& session, const std::string& key, const std::string& value);

// Nothing for a key that has no value here. Throws kAccessDenied for one that is not Hive's.
std::optional<std::string> GetConfigValue(const Session& session, const ServiceOptions& options,
                                          const std::string& key);

}  // namespace statstore::server
