#include "server/transport/listener.h"

#include <glog/logging.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "common/error.h"

namespace statstore::server {

namespace asio = boost::asio;
using asio::ip::tcp;

tcp::acceptor Listen(asio::io_context& io, const std::string& address, uint16_t port) {
  try {
    return {io, tcp::resolver(io).resolve(address, std::to_string(port))->endpoint()};
  } catch (const boost::system::system_error& error) {
    throw Error(ErrorCode::kUnavailable, "cannot listen on {}:{}: {}", address, port,
                error.code().message());
  }
}

asio::awaitable<void> AcceptAll(tcp::acceptor& acceptor, std::function<void(tcp::socket)> serve) {
  while (acceptor.is_open()) {
    auto [error, socket] = co_await acceptor.async_accept(asio::as_tuple(asio::use_awaitable));
    if (!acceptor.is_open()) break;
    if (!error) {
      serve(std::move(socket));
      continue;
    }
    // Most likely there are no descriptors left, and trying again at once would only spin.
    LOG_EVERY_N(WARNING, 100) << "Cannot accept a connection: " << error.message();
    asio::steady_timer pause(acceptor.get_executor(), std::chrono::milliseconds(50));
    co_await pause.async_wait(asio::use_awaitable);
  }
}

}  // namespace statstore::server
