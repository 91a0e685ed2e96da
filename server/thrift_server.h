#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "server/dispatcher.h"

namespace statstore::server {

// Accepts connections and moves their bytes on one thread, and runs calls on a pool of others.
class ThriftServer {
 public:
  struct Options {
    std::string address;
    uint16_t port = 0;
    MessageLimits limits;
    size_t workers = 0;
    size_t max_connections = 0;
    // Calls that are running or waiting for a worker.
    size_t max_pending_calls = 0;
    // Of requests, over all connections.
    size_t max_buffered_bytes = 0;
    // For the rest of a started request to arrive, and for a reply to be taken.
    std::chrono::seconds transfer_timeout{};
    std::chrono::seconds drain_timeout{};
  };

  // Binds the port, and takes over SIGTERM and SIGINT. Connections queue until Run.
  explicit ThriftServer(const Options& options);
  ~ThriftServer();

  uint16_t port() const;

  // Serves until one of those signals, then lets running calls finish. Returns false if some had
  // not finished within the drain timeout; they are still running.
  bool Run(const Dispatcher& dispatcher);

 private:
  class Impl;
  const std::unique_ptr<Impl> impl_;
};

}  // namespace statstore::server
