#include "server/thrift_server.h"

#include "server/listener.h"

#include <glog/logging.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <list>

namespace statstore::server {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using Clock = std::chrono::steady_clock;

constexpr auto kWithErrorCode = asio::as_tuple(asio::use_awaitable);
constexpr size_t kReadSize = size_t{64} << 10;
constexpr auto kLingerTime = std::chrono::seconds(5);

struct ClientConnection {
  tcp::socket socket;
  Session session;
  // Bytes received and not yet handled. Empty, and unallocated, while the connection is idle.
  std::string input;
  // Whether a call is running or its reply is being sent.
  bool busy = false;
  Clock::time_point deadline = Clock::time_point::max();

  void Close() {
    boost::system::error_code ignored;
    socket.close(ignored);  // NOLINT(bugprone-unused-return-value)
  }
};

// A reply, and how much of it has been sent.
struct Outgoing {
  Reply reply;
  size_t sent = 0;

  std::array<asio::const_buffer, std::tuple_size_v<Reply>> Rest() const {
    decltype(Rest()) rest;
    size_t skipped = sent;
    for (size_t i = 0; i < rest.size(); ++i) {
      rest.at(i) = asio::buffer(reply.at(i)) + skipped;
      skipped -= std::min(skipped, reply.at(i).size());
    }
    return rest;
  }
};

}  // namespace

// Everything here runs on the thread that calls Run, except Dispatch.
class ThriftServer::Impl {
 public:
  explicit Impl(const Options& options)
      : options_(options), acceptor_(Listen(io_, options.address, options.port)) {}

  uint16_t port() const { return acceptor_.local_endpoint().port(); }

  bool Run(const Dispatcher& dispatcher) {
    dispatcher_ = &dispatcher;
    workers_.emplace(options_.workers);
    signals_.async_wait([this](auto /*error*/, int /*signal*/) { BeginDrain(); });
    asio::co_spawn(io_,
                   AcceptAll(acceptor_, [this](tcp::socket socket) { Admit(std::move(socket)); }),
                   asio::detached);
    asio::co_spawn(io_, EnforceDeadlines(), asio::detached);
    io_.run();
    return pending_calls_ == 0;
  }

 private:
  void Admit(tcp::socket socket) {
    if (connections_.size() >= options_.max_connections) {
      LOG_EVERY_N(WARNING, 1000) << "Refusing a connection: --max_connections is reached";
      return;
    }
    connections_.push_front({std::move(socket)});
    asio::co_spawn(io_, Serve(connections_.front()),
                   [this, connection = connections_.begin()](const std::exception_ptr& /*error*/) {
                     buffered_bytes_ -= connection->input.size();
                     connections_.erase(connection);
                     if (drain_deadline_ && connections_.empty()) io_.stop();
                   });
  }

  // Ends by an exception when the connection fails or is closed.
  asio::awaitable<void> Serve(ClientConnection& connection) {
    connection.socket.set_option(tcp::no_delay(true));
    connection.socket.set_option(asio::socket_base::keep_alive(true));
    connection.socket.non_blocking(true);
    while (!drain_deadline_) {
      MessageScanner scanner(options_.limits);
      const std::string refusal = co_await Receive(connection, scanner);
      if (!refusal.empty()) {
        co_await RefuseAndLinger(connection, scanner, refusal);
        co_return;
      }
      connection.busy = true;
      connection.deadline = Clock::time_point::max();
      const Outgoing outgoing = co_await Call(connection, scanner);
      Discard(connection, scanner.size());
      connection.deadline = Clock::now() + options_.transfer_timeout;
      if (asio::buffer_size(outgoing.Rest()) > 0) {
        co_await asio::async_write(connection.socket, outgoing.Rest(), asio::use_awaitable);
      }
      connection.busy = false;
      connection.deadline = Clock::time_point::max();
    }
    if (connection.socket.available() > 0) co_await Linger(connection);
  }

  // Reads until a message is complete. Returns the reason if it is refused instead.
  asio::awaitable<std::string> Receive(ClientConnection& connection, MessageScanner& scanner) {
    while (scanner.Scan(connection.input) == MessageScanner::State::kNeedMore) {
      if (!connection.input.empty()) {
        connection.deadline =
            std::min(connection.deadline, Clock::now() + options_.transfer_timeout);
      }
      if (buffered_bytes_ > options_.max_buffered_bytes && connection.input.size() > kReadSize) {
        co_return "the server is overloaded with large requests (--max_buffered_bytes)";
      }
      const size_t size = co_await ReadSome(connection);
      connection.input.append(scratch_.data(), size);
      buffered_bytes_ += size;
    }
    co_return scanner.refusal();
  }

  // Reads into the one scratch buffer, so that a waiting connection needs none of its own.
  asio::awaitable<size_t> ReadSome(ClientConnection& connection) {
    co_await connection.socket.async_wait(tcp::socket::wait_read, asio::use_awaitable);
    boost::system::error_code error;
    const size_t size = connection.socket.read_some(asio::buffer(scratch_), error);
    if (error && error != asio::error::would_block) throw boost::system::system_error(error);
    co_return size;
  }

  asio::awaitable<Outgoing> Call(ClientConnection& connection, const MessageScanner& scanner) {
    if (pending_calls_ >= options_.max_pending_calls) {
      Outgoing refusal{
          Dispatcher::Refusal(scanner, "the server is overloaded (--max_pending_calls)")};
      co_return refusal;
    }
    ++pending_calls_;
    auto [error, reply] =
        co_await asio::co_spawn(*workers_, Dispatch(connection, scanner), kWithErrorCode);
    --pending_calls_;
    if (error) std::rethrow_exception(error);
    co_return std::move(reply);
  }

  // Sends what the socket takes at once, which saves the reply a hop between threads. Nothing else
  // touches the socket of a busy connection.
  asio::awaitable<Outgoing> Dispatch(ClientConnection& connection,
                                     const MessageScanner& scanner) const {
    Outgoing outgoing{dispatcher_->Dispatch(
        connection.session, scanner, std::string_view(connection.input).substr(0, scanner.size()))};
    boost::system::error_code left_for_later;
    outgoing.sent = connection.socket.write_some(outgoing.Rest(), left_for_later);
    co_return outgoing;
  }

  // The stream cannot be resumed after a refusal.
  asio::awaitable<void> RefuseAndLinger(ClientConnection& connection, const MessageScanner& scanner,
                                        const std::string& reason) {
    LOG_FIRST_N(WARNING, 1000) << "Refused a message from " << connection.socket.remote_endpoint()
                               << ": " << reason;
    Discard(connection, connection.input.size());
    connection.deadline = Clock::now() + kLingerTime;
    const Outgoing outgoing{Dispatcher::Refusal(scanner, reason)};
    co_await asio::async_write(connection.socket, outgoing.Rest(), asio::use_awaitable);
    co_await Linger(connection);
  }

  // Closing with bytes unread would reset the connection and lose the last reply, so what the
  // client still sends is thrown away for a while.
  asio::awaitable<void> Linger(ClientConnection& connection) {
    connection.deadline = Clock::now() + kLingerTime;
    connection.socket.shutdown(tcp::socket::shutdown_send);
    while (true) co_await ReadSome(connection);
  }

  void Discard(ClientConnection& connection, size_t size) {
    buffered_bytes_ -= size;
    connection.input.erase(0, size);
    if (connection.input.size() < connection.input.capacity() / 4) connection.input.shrink_to_fit();
  }

  asio::awaitable<void> EnforceDeadlines() {
    asio::steady_timer timer(io_);
    while (!drain_deadline_ || Clock::now() < *drain_deadline_) {
      const Clock::time_point now = Clock::now();
      for (ClientConnection& connection : connections_) {
        if (connection.deadline < now) connection.Close();
      }
      timer.expires_after(std::chrono::seconds(1));
      co_await timer.async_wait(asio::use_awaitable);
    }
    io_.stop();
  }

  void BeginDrain() {
    LOG(INFO) << "Stopping; waiting for " << pending_calls_ << " calls";
    drain_deadline_ = Clock::now() + options_.drain_timeout;
    acceptor_.close();
    for (ClientConnection& connection : connections_) {
      if (!connection.busy) connection.Close();
    }
    if (connections_.empty()) io_.stop();
  }

  const Options options_;
  const Dispatcher* dispatcher_ = nullptr;
  asio::io_context io_{1};
  asio::signal_set signals_{io_, SIGTERM, SIGINT};
  tcp::acceptor acceptor_;
  std::list<ClientConnection> connections_;
  std::optional<asio::thread_pool> workers_;
  std::array<char, kReadSize> scratch_{};
  size_t pending_calls_ = 0;
  size_t buffered_bytes_ = 0;
  std::optional<Clock::time_point> drain_deadline_;
};

ThriftServer::ThriftServer(const Options& options) : impl_(std::make_unique<Impl>(options)) {}
ThriftServer::~ThriftServer() = default;

uint16_t ThriftServer::port() const { return impl_->port(); }
bool ThriftServer::Run(const Dispatcher& dispatcher) { return impl_->Run(dispatcher); }

}  // namespace statstore::server
