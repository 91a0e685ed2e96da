#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "security/server_channel.h"
#include "server/dispatcher.h"

namespace statstore::server {

struct TransportUsage {
  std::atomic<size_t> connections = 0;
  std::atomic<size_t> queued_calls = 0;
  std::atomic<size_t> running_calls = 0;
  std::atomic<size_t> request_bytes = 0;
  std::atomic<size_t> reply_bytes = 0;
};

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
    // Over all connections: of requests, and as much again of replies.
    size_t max_buffered_bytes = 0;
    // For the rest of a started request to arrive, and for a reply to be taken.
    std::chrono::seconds transfer_timeout{};
    std::chrono::seconds drain_timeout{};
  };

  // Binds the port, and takes over SIGTERM and SIGINT. Connections queue until Run.
  ThriftServer(const Options& options, const security::ServerPolicy& policy, Metrics& metrics);
  ~ThriftServer();

  uint16_t port() const;
  // False too for a name that cannot be resolved.
  static bool IsLoopback(const std::string& address);

  // Serves until one of those signals, then lets running calls finish. Returns false if some had
  // not finished within the drain timeout; they are still running.
  bool Run(const Dispatcher& dispatcher);

 private:
  class Impl;
  const std::unique_ptr<Impl> impl_;
};

}  // namespace statstore::server
