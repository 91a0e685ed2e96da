#pragma once

#include <chrono>
#include <memory>

#include "client/endpoint.h"

namespace apache::thrift::transport {
class TTransport;
}

namespace statstore {

// Connects and logs in. Throws kAccessDenied if either side refuses the other, and Thrift's
// exceptions if the connection fails.
std::shared_ptr<apache::thrift::transport::TTransport> OpenTransport(const Endpoint& endpoint,
                                                                     std::chrono::seconds timeout);

}  // namespace statstore
