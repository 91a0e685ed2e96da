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
#include "server/methods.h"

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

std::shared_ptr<TProtocol> MakeReader(const Encoding& encoding,
                                      const std::shared_ptr<TMemoryBuffer>& buffer,
                                      int32_t max_bytes, int32_t max_items) {
  if (encoding.compact) {
    return std::make_shared<thrift::protocol::TCompactProtocolT<TMemoryBuffer>>(buffer, max_bytes,
                                                                                max_items);
  }
  return std::make_shared<thrift::protocol::TBinaryProtocolT<TMemoryBuffer>>(
      buffer, max_bytes, max_items, /*strict_read=*/true, /*strict_write=*/true);
}

Reply FinishReply(const MessageScanner& scanned, ReplyWriter& writer) {
  Reply reply = writer.Finish();
  size_t size = 0;
  for (const std::string& piece : reply) size += piece.size();
  if (size == 0 || scanned.header()->one_way) return {};
  std::string frame;
  if (scanned.encoding().framed) AppendBig(frame, static_cast<uint32_t>(size));
  reply[0].insert(0, frame);
  return reply;
}

class ErrorWriter {
 public:
  explicit ErrorWriter(const MessageScanner& scanned)
      : scanned_(scanned), writer_(scanned.encoding().compact) {}

  Reply ApplicationError(TApplicationException::TApplicationExceptionType type,
                         const std::string& message) {
    Begin(thrift::protocol::T_EXCEPTION);
    TApplicationException(type, message).write(protocol_.get());
    return FinishReply(scanned_, writer_);
  }

  // Every declared exception is a struct whose first field is its message.
  Reply DeclaredError(int16_t field_id, const std::string& message) {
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
    return FinishReply(scanned_, writer_);
  }

 private:
  void Begin(thrift::protocol::TMessageType type) {
    protocol_->writeMessageBegin(scanned_.header()->method, type, scanned_.header()->sequence_id);
  }

  const MessageScanner& scanned_;
  ReplyWriter writer_;
  const std::shared_ptr<TProtocol> protocol_ = writer_.protocol();
};

// For metrics and logs.
std::string_view NameOfError(ErrorCode code) {
  switch (code) {
    case ErrorCode::kNotFound:
    case ErrorCode::kNoSuchLock:
    case ErrorCode::kNoSuchTransaction:
      return "not_found";
    case ErrorCode::kAlreadyExists:
      return "already_exists";
    case ErrorCode::kInvalidObject:
    case ErrorCode::kInvalidOperation:
    case ErrorCode::kInvalidInput:
      return "invalid";
    case ErrorCode::kUnsupported:
    case ErrorCode::kDeclined:
      return "unsupported";
    case ErrorCode::kAccessDenied:
      return "denied";
    case ErrorCode::kUnavailable:
      return "unavailable";
    case ErrorCode::kFailed:
      break;
  }
  return "failed";
}

Reply ErrorReply(const MessageScanner& scanned, ErrorCode code, const std::string& message) {
  const std::string& method = scanned.header()->method;
  LOG_IF(WARNING, code == ErrorCode::kUnavailable) << method << ": " << message;
  if (FallsBackWhenDeclined(method) && code == ErrorCode::kDeclined) {
    LOG_EVERY_N(INFO, 100) << "Leaving pruning to the client: " << message;
    return ErrorWriter(scanned).ApplicationError(TApplicationException::UNKNOWN_METHOD, message);
  }
  if (const auto field = ExceptionField(method, code)) {
    return ErrorWriter(scanned).DeclaredError(*field, message);
  }
  return ErrorWriter(scanned).ApplicationError(TApplicationException::INTERNAL_ERROR, message);
}

}  // namespace

Dispatcher::Dispatcher(std::shared_ptr<thrift::TProcessor> processor, const MessageLimits& limits,
                       Access access, const CallLog& log, Metrics& metrics)
    : processor_(std::move(processor)),
      limits_(limits),
      access_(std::move(access)),
      log_(log),
      metrics_(metrics) {
  processor_->setEventHandler(std::make_shared<RethrowingHandler>());
}

Reply Dispatcher::Dispatch(Session& session, const MessageScanner& scanned,
                           std::string_view message,
                           std::chrono::steady_clock::time_point arrived) const {
  const bool known = IsKnownMethod(scanned.header()->method);
  const std::string method = known ? scanned.header()->method : "unknown";
  std::string_view failure = known ? "" : NameOfError(ErrorCode::kUnsupported);
  Reply reply = Run(session, scanned, message, failure);
  const auto time = std::chrono::steady_clock::now() - arrived;
  metrics_.CountCall(method, time, failure);
  log_.Record(session, method, time, failure);
  session.objects.clear();
  session.partitions = decltype(session.partitions)();
  return reply;
}

Reply Dispatcher::Run(Session& session, const MessageScanner& scanned, std::string_view message,
                      std::string_view& failure) const {
  if (scanned.encoding().framed) message.remove_prefix(sizeof(uint32_t));
  Session::current = &session;
  session.compact = scanned.encoding().compact;
  session.elements.reset();
  try {
    if (MayChange(scanned.header()->method) && !access_.MayWrite(session.principal)) {
      throw Error(ErrorCode::kAccessDenied, "{} is read-only, and may not call {}",
                  session.principal, scanned.header()->method);
    }
    // The decoder trusts the IDL over the element types on the wire, so it can read a message
    // differently from the scanner and needs limits of its own.
    const auto size = static_cast<int32_t>(message.size());
    const auto input = std::make_shared<TMemoryBuffer>(
        reinterpret_cast<uint8_t*>(const_cast<char*>(message.data())), size, TMemoryBuffer::OBSERVE,
        std::make_shared<thrift::TConfiguration>(std::numeric_limits<int>::max()));
    const auto max_items = static_cast<int32_t>(std::min(message.size(), limits_.max_items));
    ReplyWriter reply(session.compact, &session.elements);
    processor_->process(MakeReader(scanned.encoding(), input, size, max_items), reply.protocol(),
                        nullptr);
    return FinishReply(scanned, reply);
  } catch (const Error& error) {
    failure = NameOfError(error.code());
    return ErrorReply(scanned, error.code(), error.what());
  } catch (const thrift::TException& error) {
    failure = NameOfError(ErrorCode::kInvalidInput);
    return ErrorWriter(scanned).ApplicationError(
        TApplicationException::PROTOCOL_ERROR,
        fmt::format("the arguments of {} are malformed or lack a required field ({})",
                    scanned.header()->method, error.what()));
  } catch (const std::exception& error) {
    failure = NameOfError(ErrorCode::kFailed);
    LOG(ERROR) << scanned.header()->method << " failed: " << error.what();
    return ErrorReply(scanned, ErrorCode::kFailed, error.what());
  }
}

Reply Dispatcher::Refusal(const MessageScanner& scanned, const std::string& reason) {
  if (!scanned.header()) return {};
  return ErrorWriter(scanned).ApplicationError(TApplicationException::PROTOCOL_ERROR, reason);
}

}  // namespace statstore::server
