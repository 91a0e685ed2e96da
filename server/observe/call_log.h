#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "server/transport/call.h"

namespace statstore::server {

// Writes a line of JSON for each call that is audited, and for each slow one. A line
// names objects, and never holds their parameters, which may be secret. Thread-safe.
class CallLog {
 public:
  struct Options {
    // Empty for the server's own log.
    std::string audit_path;
    // Zero logs none.
    std::chrono::milliseconds slow{0};
  };

  // Throws kInvalidInput if the audit log cannot be written.
  explicit CallLog(Options options);

  // `error` is empty for a call that succeeded.
  void Record(const Call& call, const std::string& method, bool audited,
              std::chrono::duration<double> time, std::string_view error) const;

 private:
  bool AppendToAudit(std::string_view text) const;

  const Options options_;
};

}  // namespace statstore::server
