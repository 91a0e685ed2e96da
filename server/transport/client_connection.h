// What the Thrift port keeps for one client. It includes Asio, so no other header may include it.
#pragma once

#include "server/transport/listener.h"

#include <chrono>
#include <memory>

#include "security/server_channel.h"
#include "server/transport/reply_writer.h"
#include "server/transport/session.h"

namespace statstore::server {

// A reply, and how much of it has been sent.
struct Outgoing {
  Reply reply;
  size_t sent = 0;

  std::array<boost::asio::const_buffer, std::tuple_size_v<Reply>> Rest() const {
    decltype(Rest()) rest;
    size_t skipped = sent;
    for (size_t i = 0; i < rest.size(); ++i) {
      rest.at(i) = boost::asio::buffer(reply.at(i)) + skipped;
      skipped -= std::min(skipped, reply.at(i).size());
    }
    return rest;
  }
};

struct ClientConnection {
  using Clock = std::chrono::steady_clock;
  using ChannelState = security::ServerChannel::State;

  boost::asio::ip::tcp::socket socket;
  // Null when the server has neither TLS nor authentication.
  std::unique_ptr<security::ServerChannel> channel;
  Session session;
  // Thrift's bytes, received and not yet handled. Unallocated while the connection is idle.
  std::string input;
  // Its parts of the server's totals.
  size_t request_bytes = 0;
  size_t reply_bytes = 0;
  // Whether a call is running or its reply is being sent.
  bool busy = false;
  Clock::time_point deadline = Clock::time_point::max();
  // When bytes last moved.
  Clock::time_point active_at;

  ChannelState state() const { return channel ? channel->state() : ChannelState::kOpen; }

  // As it goes on the wire.
  Outgoing Seal(Reply reply) const {
    if (!channel) return {std::move(reply)};
    channel->Seal(std::move(reply[0]) + std::move(reply[1]) + std::move(reply[2]));
    return {{channel->TakeOutput()}};
  }

  void Close() {
    boost::system::error_code ignored;
    socket.close(ignored);  // NOLINT(bugprone-unused-return-value)
  }
};

}  // namespace statstore::server
