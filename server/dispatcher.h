#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "server/message_scanner.h"
#include "server/reply_writer.h"

namespace apache::thrift {
class TProcessor;
}

namespace statstore::server {

// Runs whole messages through Thrift's generated processor, and turns errors into replies.
class Dispatcher {
 public:
  Dispatcher(std::shared_ptr<apache::thrift::TProcessor> processor, const MessageLimits& limits);

  // Blocks, and is thread-safe. `message` is one that `scanned` found complete. Returns the reply,
  // which is empty for a one-way call.
  Reply Dispatch(Session& session, const MessageScanner& scanned, std::string_view message) const;

  // A reply that refuses a call without running it.
  static Reply Refusal(const MessageScanner& scanned, const std::string& reason);

 private:
  const std::shared_ptr<apache::thrift::TProcessor> processor_;
  const MessageLimits limits_;
};

}  // namespace statstore::server
