#include "server/dispatcher.h"

#include <glog/logging.h>
#include <thrift/TApplicationException.h>
#include <thrift/TProcessor.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <limits>

#include "common/bytes.h"
#include "common/error.h"
#include "server/declared_exceptions.h"

namespace statstore::server {
namespace {

namespace thrift = apache::thrift;
using thrift::TApplicationException;
using thrift::protocol::TProtocol;
using thrift::transport::TMemoryBuffer;

// The generated code would report every undeclared exception as an internal error. This passes
// them up to Dispatch, so that handlers need no mapping of their own.
class RethrowingHandler : public thrift::TProcessorEventHandler {
 public:
  void handlerError(void* /*context*/, const char* /*method*/) override { throw; }
};

std::shared_ptr<TProtocol> MakeProtocol(const Encoding& encoding,
                                        const std::shared_ptr<TMemoryBuffer>& buffer,
                                        int32_t max_bytes = 0, int32_t max_items = 0) {
  if (encoding.compact) {
    return std::make_shared<thrift::protocol::TCompactProtocolT<TMemoryBuffer>>(buffer, max_bytes,
                                                                                max_items);
  }
  return std::make_shared<thrift::protocol::TBinaryProtocolT<TMemoryBuffer>>(
      buffer, max_bytes, max_items, /*strict_read=*/true, /*strict_write=*/true);
}

class ReplyWriter {
 public:
  explicit ReplyWriter(const MessageScanner& scanned)
      : scanned_(scanned), protocol_(MakeProtocol(scanned.encoding(), buffer_)) {}

  const std::shared_ptr<TProtocol>& protocol() const { return protocol_; }

  std::string Finish() const {
    uint8_t* bytes = nullptr;
    uint32_t size = 0;
    buffer_->getBuffer(&bytes, &size);
    std::string reply;
    if (size == 0 || scanned_.header()->one_way) return reply;
    if (scanned_.encoding().framed) AppendBig(reply, size);
    reply.append(reinterpret_cast<const char*>(bytes), size);
    return reply;
  }

  std::string ApplicationError(TApplicationException::TApplicationExceptionType type,
                               const std::string& message) {
    Begin(thrift::protocol::T_EXCEPTION);
    TApplicationException(type, message).write(protocol_.get());
    return Finish();
  }

  // Every declared exception is a struct whose first field is its message.
  std::string DeclaredError(int16_t field_id, const std::string& message) {
    Begin(thrift::protocol::T_REPLY);
    protocol_->writeStructBegin("result");
    protocol_->writeFieldBegin("error", thrift::protocol::T_STRUCT, field_id);
    protocol_->writeStructBegin("error");
    protocol_->writeFieldBegin("message", thrift::protocol::T_STRING, 1);
    protocol_->writeString(message);
    for (int open_structs = 2; open_structs > 0; --open_structs) {
      protocol_->writeFieldStop();
      protocol_->writeStructEnd();
    }
    return Finish();
  }

 private:
  void Begin(thrift::protocol::TMessageType type) {
    protocol_->writeMessageBegin(scanned_.header()->method, type, scanned_.header()->sequence_id);
  }

  const MessageScanner& scanned_;
  const std::shared_ptr<TMemoryBuffer> buffer_ = std::make_shared<TMemoryBuffer>();
  const std::shared_ptr<TProtocol> protocol_;
};

std::string ErrorReply(const MessageScanner& scanned, ErrorCode code, const std::string& message) {
  const std::string& method = scanned.header()->method;
  LOG_IF(WARNING, code == ErrorCode::kUnavailable) << method << ": " << message;
  if (FallsBackWhenDeclined(method) && code == ErrorCode::kDeclined) {
    LOG_EVERY_N(INFO, 100) << "Leaving pruning to the client: " << message;
    return ReplyWriter(scanned).ApplicationError(TApplicationException::UNKNOWN_METHOD, message);
  }
  if (const auto field = ExceptionField(method, code)) {
    return ReplyWriter(scanned).DeclaredError(*field, message);
  }
  return ReplyWriter(scanned).ApplicationError(TApplicationException::INTERNAL_ERROR, message);
}

}  // namespace

Dispatcher::Dispatcher(std::shared_ptr<thrift::TProcessor> processor, const MessageLimits& limits)
    : processor_(std::move(processor)), limits_(limits) {
  processor_->setEventHandler(std::make_shared<RethrowingHandler>());
}

std::string Dispatcher::Dispatch(Session& session, const MessageScanner& scanned,
                                 std::string_view message) const {
  if (scanned.encoding().framed) message.remove_prefix(sizeof(uint32_t));
  Session::current = &session;
  try {
    // The decoder trusts the IDL over the element types on the wire, so it can read a message
    // differently from the scanner and needs limits of its own.
    const auto size = static_cast<int32_t>(message.size());
    const auto input = std::make_shared<TMemoryBuffer>(
        reinterpret_cast<uint8_t*>(const_cast<char*>(message.data())), size, TMemoryBuffer::OBSERVE,
        std::make_shared<thrift::TConfiguration>(std::numeric_limits<int>::max()));
    const auto max_items = static_cast<int32_t>(std::min(message.size(), limits_.max_items));
    ReplyWriter reply(scanned);
    processor_->process(MakeProtocol(scanned.encoding(), input, size, max_items), reply.protocol(),
                        nullptr);
    return reply.Finish();
  } catch (const Error& error) {
    return ErrorReply(scanned, error.code(), error.what());
  } catch (const thrift::TException& error) {
    return ReplyWriter(scanned).ApplicationError(
        TApplicationException::PROTOCOL_ERROR,
        fmt::format("the arguments of {} are malformed or lack a required field ({})",
                    scanned.header()->method, error.what()));
  } catch (const std::exception& error) {
    LOG(ERROR) << scanned.header()->method << " failed: " << error.what();
    return ErrorReply(scanned, ErrorCode::kFailed, error.what());
  }
}

std::string Dispatcher::Refusal(const MessageScanner& scanned, const std::string& reason) {
  if (!scanned.header()) return "";
  return ReplyWriter(scanned).ApplicationError(TApplicationException::PROTOCOL_ERROR, reason);
}

}  // namespace statstore::server
