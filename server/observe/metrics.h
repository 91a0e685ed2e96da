#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/lru_cache.h"

namespace statstore::storage {
class Pool;
}

namespace statstore::server {

struct TransportUsage;

// What /metrics serves. Thread-safe, once everything is watched.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  // `error` is empty for a call that succeeded. `method` is one of few.
  void CountCall(const std::string& method, std::chrono::duration<double> time,
                 std::string_view error);
  // A connection, login or call that was turned away.
  void CountRefusal(const std::string& reason);

  // These are read at each scrape, and must outlive the last one.
  void Watch(storage::Pool& pool);
  void Watch(const TransportUsage& transport);
  void WatchCache(const std::string& name, std::function<CacheUsage()> read);

  // In Prometheus's text format.
  std::string Render();

 private:
  struct Impl;
  const std::unique_ptr<Impl> impl_;
};

}  // namespace statstore::server
