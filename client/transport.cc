#include "client/transport.h"

#include <thrift/transport/TSocket.h>
#include <thrift/transport/TVirtualTransport.h>

#include <array>
#include <limits>
#include <utility>

#include "common/error.h"
#include "common/text.h"
#include "security/kerberos.h"
#include "security/passwords.h"
#include "security/tls.h"

namespace statstore {
namespace {

namespace transport = apache::thrift::transport;
using security::SaslMessage;
using security::SaslStatus;

constexpr int kConnectMillis = 10'000;
constexpr int kLoginMillis = 30'000;
constexpr int kLargestReply = std::numeric_limits<int>::max();

// Buffers whole messages, and passes them through SASL and TLS where those are in use.
class LayeredTransport : public transport::TVirtualTransport<LayeredTransport> {
 public:
  LayeredTransport(const Endpoint& endpoint, std::chrono::seconds timeout)
      : socket_(endpoint.host, endpoint.port) {
    configuration_->setMaxMessageSize(kLargestReply);
    resetConsumedMessageSize();
    socket_.setConnTimeout(kConnectMillis);
    SetTimeout(kLoginMillis);
    socket_.open();
    if (endpoint.tls || !(endpoint.ca + endpoint.cert + endpoint.user).empty()) StartTls(endpoint);
    if (!endpoint.user.empty()) {
      LogIn("PLAIN", security::OfferPassword(endpoint.user, endpoint.password));
    } else if (std::string principal = endpoint.principal; !principal.empty()) {
      constexpr std::string_view kHost = "_HOST";
      if (const size_t at = principal.find(kHost); at != std::string::npos) {
        principal.replace(at, kHost.size(), Lower(endpoint.host));
      }
      LogIn("GSSAPI", security::OfferKerberos(principal));
    }
    SetTimeout(static_cast<int>(
        std::min<int64_t>(std::chrono::milliseconds(timeout).count(), kLargestReply)));
  }

  bool isOpen() const override { return socket_.isOpen(); }

  uint32_t read(uint8_t* buffer, uint32_t most) {
    while (taken_ == input_.size()) {
      input_.clear();
      taken_ = 0;
      if (frames_) {
        frames_->Receive(Receive(), input_);
      } else {
        input_ = Receive();
      }
    }
    const size_t size = input_.copy(reinterpret_cast<char*>(buffer), most, taken_);
    taken_ += size;
    return size;
  }

  void write(const uint8_t* bytes, uint32_t size) {
    output_.append(reinterpret_cast<const char*>(bytes), size);
  }

  void flush() override {
    const std::string message = std::exchange(output_, {});
    Send(frames_ ? frames_->Frame(message) : message);
  }

 private:
  void SetTimeout(int millis) {
    socket_.setRecvTimeout(millis);
    socket_.setSendTimeout(millis);
  }

  // What the next bytes say, out of TLS. That may be nothing.
  std::string Receive() {
    const uint32_t size = socket_.read(scratch_.data(), scratch_.size());
    if (size == 0) {
      throw transport::TTransportException(transport::TTransportException::END_OF_FILE,
                                           fmt::format("it closed the connection{}", hint_));
    }
    const std::string_view bytes(reinterpret_cast<const char*>(scratch_.data()), size);
    if (!tls_) return std::string(bytes);
    std::string plain;
    tls_->Receive(bytes, plain);
    return plain;
  }

  void Send(std::string bytes) {
    if (tls_) {
      tls_->Send(bytes);
      bytes = tls_->TakeOutput();
    }
    socket_.write(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  }

  void StartTls(const Endpoint& endpoint) {
    tls_.emplace(security::TlsContext::ForClient({endpoint.cert, endpoint.key, endpoint.ca}),
                 endpoint.host);
    hint_ = "; does it use TLS?";
    tls_->Receive("", input_);
    for (Send(""); !tls_->established(); Send("")) input_ += Receive();
    hint_ = "";
  }

  void LogIn(const std::string& name, std::unique_ptr<security::SaslMechanism> mechanism) {
    mechanism_ = std::move(mechanism);
    const auto answer = [&](std::string token) {
      return SaslMessage{mechanism_->complete() ? SaslStatus::kComplete : SaslStatus::kOk,
                         std::move(token)}
          .Encode();
    };
    hint_ = "; does it use SASL?";
    Send(SaslMessage{SaslStatus::kStart, name}.Encode() + answer(mechanism_->Step("")));
    while (true) {
      const std::optional<SaslMessage> message = SaslMessage::Take(input_);
      if (!message) {
        input_ += Receive();
      } else if (message->status == SaslStatus::kComplete && mechanism_->complete()) {
        break;
      } else if (message->status == SaslStatus::kOk && !mechanism_->complete()) {
        Send(answer(mechanism_->Step(message->payload)));
      } else {
        throw Error(ErrorCode::kAccessDenied, "the server refused the login: {}", message->payload);
      }
    }
    hint_ = "";
    input_.clear();
    frames_.emplace(*mechanism_, kLargestReply);
  }

  transport::TSocket socket_;
  std::optional<security::TlsSession> tls_;
  std::unique_ptr<security::SaslMechanism> mechanism_;
  std::optional<security::SaslFrames> frames_;
  // Why the server may hang up at this point.
  std::string_view hint_;
  std::array<uint8_t, size_t{64} << 10> scratch_{};
  std::string input_;
  size_t taken_ = 0;
  std::string output_;
};

}  // namespace

std::shared_ptr<transport::TTransport> OpenTransport(const Endpoint& endpoint,
                                                     std::chrono::seconds timeout) {
  return std::make_shared<LayeredTransport>(endpoint, timeout);
}

}  // namespace statstore
