#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <vector>

struct pg_conn;

namespace statstore::storage {

// Where PostgreSQL is, and whether it answers. A statement may rightly take minutes, so silence on
// one connection proves nothing; a new connection that also meets silence does. Thread-safe.
class PostgresEndpoint {
 public:
  struct Options {
    // A libpq URL or list of settings.
    std::string url;
    // Overrides the URL's, if it is not empty.
    std::string password;
    // For a new connection to be answered.
    std::chrono::seconds timeout{5};
  };

  // Throws kInvalidInput for a malformed URL, without repeating any of it.
  explicit PostgresEndpoint(Options options);

  // Connects to the first host that takes writes. The caller owns the result. Throws kUnavailable.
  pg_conn* Connect();

  // What the last check found.
  bool silent() const { return silent_; }
  // Checks again, unless another thread is checking or just has. Returns silent().
  bool CheckSilent();
  // For a URL with several hosts, of which others may answer: whether that of `connection` does
  // not.
  bool IsHostSilent(const pg_conn* connection) const;
  std::string SilenceMessage() const;

 private:
  const Options options_;
  const std::string timeout_text_;
  // As libpq takes them.
  std::vector<const char*> keys_;
  std::vector<const char*> values_;

  std::atomic<bool> silent_ = false;
  std::mutex checking_;
  std::chrono::steady_clock::time_point answered_at_;  // Guarded by checking_.
};

}  // namespace statstore::storage
