// Shared by the two ports. It includes Asio, so no other header may include it.
#pragma once

// Boost 1.81's awaitable.hpp uses std::exchange without including this.
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <functional>
#include <string>

namespace statstore::server {

// `address` is a host name or an IP address. Throws Error.
boost::asio::ip::tcp::acceptor Listen(boost::asio::io_context& io, const std::string& address,
                                      uint16_t port);

// Hands over each new connection until the acceptor is closed.
boost::asio::awaitable<void> AcceptAll(boost::asio::ip::tcp::acceptor& acceptor,
                                       std::function<void(boost::asio::ip::tcp::socket)> serve);

}  // namespace statstore::server
