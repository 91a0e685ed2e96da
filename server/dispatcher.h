#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "server/access.h"
#include "server/observe/call_log.h"
#include "server/observe/metrics.h"
#include "server/transport/call.h"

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

  // Blocks, and is thread-safe. Returns the reply, which is empty for a one-way call.
  Reply Dispatch(Call& call) const;

 private:
  // Sets `failure` to the name of the error, if there is one.
  Reply Run(Call& call, std::string_view& failure) const;

  const std::shared_ptr<apache::thrift::TProcessor> processor_;
  const MessageLimits limits_;
  const Access access_;
  const CallLog& log_;
  Metrics& metrics_;
};

}  // namespace statstore::server
