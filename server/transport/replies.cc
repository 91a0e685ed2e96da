#include "server/transport/replies.h"

#include <thrift/protocol/TProtocol.h>

#include "common/bytes.h"

namespace statstore::server {

namespace thrift = apache::thrift;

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

Reply ApplicationError(const MessageScanner& scanned,
                       thrift::TApplicationException::TApplicationExceptionType type,
                       const std::string& message) {
  if (!scanned.header()) return {};
  ReplyWriter writer(scanned.encoding().compact);
  writer.protocol()->writeMessageBegin(scanned.header()->method, thrift::protocol::T_EXCEPTION,
                                       scanned.header()->sequence_id);
  thrift::TApplicationException(type, message).write(writer.protocol().get());
  return FinishReply(scanned, writer);
}

// Every declared exception is a struct whose first field is its message.
Reply DeclaredError(const MessageScanner& scanned, int16_t field_id, const std::string& message) {
  ReplyWriter writer(scanned.encoding().compact);
  thrift::protocol::TProtocol& out = *writer.protocol();
  out.writeMessageBegin(scanned.header()->method, thrift::protocol::T_REPLY,
                        scanned.header()->sequence_id);
  out.writeStructBegin("result");
  out.writeFieldBegin("error", thrift::protocol::T_STRUCT, field_id);
  out.writeStructBegin("error");
  out.writeFieldBegin("message", thrift::protocol::T_STRING, 1);
  out.writeString(message);
  for (int open_structs = 2; open_structs > 0; --open_structs) {
    out.writeFieldStop();
    out.writeStructEnd();
  }
  return FinishReply(scanned, writer);
}

}  // namespace statstore::server
