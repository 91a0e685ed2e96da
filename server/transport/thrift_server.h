#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "security/server_channel.h"
#include "server/transport/call.h"
#include "server/transport/lanes.h"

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
    LaneSizes workers;
    std::function<Lane(std::string_view method)> lane_of;
    size_t max_connections = 0;
    // Calls that are running or waiting for a worker.
    size_t max_pending_calls = 0;
    // Over all connections: of requests, and as much again of replies.
    size_t max_buffered_bytes = 0;
    // For the rest of a started request to arrive, and for a reply to be taken.
    std::chrono::seconds transfer_timeout{};
    std::chrono::seconds drain_timeout{};
    // From a request's arrival. Zero for none.
    std::chrono::seconds call_timeout{};
    // Hears of each connection, login or call that is turned away.
    std::function<void(const std::string& reason)> count_refusal;
  };

  // Binds the port, and takes over SIGTERM and SIGINT. Connections queue until Run.
  ThriftServer(const Options& options, const security::ServerPolicy& policy);
  ~ThriftServer();

  uint16_t port() const;
  const TransportUsage& usage() const;
  // False too for a name that cannot be resolved.
  static bool IsLoopback(const std::string& address);

  // Serves until one of those signals, then lets running calls finish. Returns false if some had
  // not finished within the drain timeout; they are cancelled, but still running. `answer` blocks,
  // and runs on many threads at once.
  bool Run(const std::function<Reply(Call&)>& answer);

 private:
  class Impl;
  const std::unique_ptr<Impl> impl_;
};

}  // namespace statstore::server
