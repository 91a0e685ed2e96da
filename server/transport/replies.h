// Whole replies, written as their requests were.
#pragma once

#include <thrift/TApplicationException.h>

#include "server/transport/message_scanner.h"
#include "server/transport/reply_writer.h"

namespace statstore::server {

// Empty for a one-way call.
Reply FinishReply(const MessageScanner& scanned, ReplyWriter& writer);

// Empty too for a message that has no header.
Reply ApplicationError(const MessageScanner& scanned,
                       apache::thrift::TApplicationException::TApplicationExceptionType type,
                       const std::string& message);
// An exception that the method declares as its result's field `field_id`.
Reply DeclaredError(const MessageScanner& scanned, int16_t field_id, const std::string& message);

}  // namespace statstore::server
