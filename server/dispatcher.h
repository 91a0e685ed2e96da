#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "server/access.h"
#include "server/observe/call_log.h"
#include "server/transport/message_scanner.h"
#include "server/observe/metrics.h"
#include "server/transport/reply_writer.h"

namespace apache::thrift {
class TProcessor;
}

namespace statstore::server {

// Runs whole messages through Thrift's generated processor, if the caller may, and turns errors
// into replies.
class Dispatcher {
 public:
  Dispatcher(std::shared_ptr<apache::thrift::TProcessor> processor, const MessageLimits& limits,
             Access access, const CallLog& log, Metrics& metrics);

  // Blocks, and is thread-safe. `message` is one that `scanned` found complete. Returns the reply,
  // which is empty for a one-way call.
  Reply Dispatch(Session& session, const MessageScanner& scanned, std::string_view message,
                 std::chrono::steady_clock::time_point arrived) const;

  // A reply that refuses a call without running it.
  static Reply Refusal(const MessageScanner& scanned, const std::string& reason);

 private:
  // Sets `failure` to the name of the error, if there is one.
  Reply Run(Session& session, const MessageScanner& scanned, std::string_view message,
            std::string_view& failure) const;

  const std::shared_ptr<apache::thrift::TProcessor> processor_;
  const MessageLimits limits_;
  const Access access_;
  const CallLog& log_;
  Metrics& metrics_;
};

}  // namespace statstore::server
