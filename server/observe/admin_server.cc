#include "server/observe/admin_server.h"

#include "server/transport/listener.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>
#include <thread>

namespace statstore::server {

namespace asio = boost::asio;
namespace http = boost::beast::http;

class AdminServer::Impl {
 public:
  Impl(const std::string& address, uint16_t port, std::function<void()> check_ready,
       Metrics& metrics)
      : check_ready_(std::move(check_ready)),
        metrics_(metrics),
        acceptor_(Listen(io_, address, port)),
        port_(acceptor_.local_endpoint().port()) {
    const auto admit = [this](asio::ip::tcp::socket socket) {
      if (open_connections_ >= kMaxConnections) return;
      ++open_connections_;
      asio::co_spawn(io_, Serve(boost::beast::tcp_stream(std::move(socket))),
                     [this](const std::exception_ptr& /*error*/) { --open_connections_; });
    };
    asio::co_spawn(io_, AcceptAll(acceptor_, admit), asio::detached);
    thread_ = std::jthread([this] { io_.run(); });
  }

  ~Impl() { io_.stop(); }

  uint16_t port() const { return port_; }

 private:
  static constexpr size_t kMaxConnections = 64;

  asio::awaitable<void> Serve(boost::beast::tcp_stream stream) {
    stream.expires_after(std::chrono::seconds(10));
    boost::beast::flat_buffer buffer;
    http::request<http::empty_body> request;
    co_await http::async_read(stream, buffer, request, asio::use_awaitable);

    http::response<http::string_body> response(http::status::ok, request.version(), "ok\n");
    response.set(http::field::content_type, "text/plain; charset=utf-8");
    const auto path = request.target().substr(0, request.target().find('?'));
    if (path == "/metrics") {
      response.set(http::field::content_type, "text/plain; version=0.0.4; charset=utf-8");
      response.body() = metrics_.Render();
    } else if (path == "/readyz") {
      try {
        co_await asio::co_spawn(checker_, CheckReady(), asio::use_awaitable);
      } catch (const std::exception& error) {
        response.result(http::status::service_unavailable);
        response.body() = std::string(error.what()) + "\n";
      }
    } else if (path != "/healthz") {
      response.result(http::status::not_found);
      response.body() = "This port serves /healthz, /readyz and /metrics.\n";
    }
    response.keep_alive(false);
    response.prepare_payload();
    co_await http::async_write(stream, response, asio::use_awaitable);
  }

  asio::awaitable<void> CheckReady() const { co_return check_ready_(); }

  const std::function<void()> check_ready_;
  Metrics& metrics_;
  asio::io_context io_{1};
  asio::ip::tcp::acceptor acceptor_;
  const uint16_t port_;
  size_t open_connections_ = 0;
  asio::thread_pool checker_{1};
  std::jthread thread_;
};

AdminServer::AdminServer(const std::string& address, uint16_t port,
                         std::function<void()> check_ready, Metrics& metrics)
    : impl_(std::make_unique<Impl>(address, port, std::move(check_ready), metrics)) {}
AdminServer::~AdminServer() = default;

uint16_t AdminServer::port() const { return impl_->port(); }

}  // namespace statstore::server
