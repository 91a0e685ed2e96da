#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "server/observe/metrics.h"

namespace statstore::server {

// Serves /healthz, /readyz and /metrics over HTTP, on threads of its own, for as long as it exists.
class AdminServer {
 public:
  // `check_ready` may block, and throws to say what is wrong.
  AdminServer(const std::string& address, uint16_t port, std::function<void()> check_ready,
              Metrics& metrics);
  ~AdminServer();

  uint16_t port() const;

 private:
  class Impl;
  const std::unique_ptr<Impl> impl_;
};

}  // namespace statstore::server
