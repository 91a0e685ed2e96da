// Writes Thrift messages into strings, in either protocol.
#pragma once

#include <thrift/protocol/TProtocol.h>

#include <array>
#include <memory>
#include <optional>
#include <string>

namespace statstore::server {

struct EncodedElements {
  size_t count = 0;
  std::string bytes;
};

// To be sent one after another.
using Reply = std::array<std::string, 3>;

class ReplyWriter {
 public:
  // `elements` may be null. Once they are set, they go into the next empty list or map written.
  explicit ReplyWriter(bool compact, std::optional<EncodedElements>* elements = nullptr);

  const std::shared_ptr<apache::thrift::protocol::TProtocol>& protocol() const { return protocol_; }
  // What is being written to. Bytes that are already encoded may be appended.
  std::string& bytes() { return reply_->back(); }
  Reply Finish() { return std::move(*reply_); }

  // A struct's bytes are the same wherever it stands, so they can be kept and used again.
  template <typename Struct>
  std::string Encode(const Struct& value) {
    bytes().clear();
    value.write(protocol_.get());
    return bytes();
  }

 private:
  const std::shared_ptr<Reply> reply_ = std::make_shared<Reply>();
  std::shared_ptr<apache::thrift::protocol::TProtocol> protocol_;
};

}  // namespace statstore::server
