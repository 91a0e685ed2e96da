#include "server/transport/reply_writer.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TVirtualTransport.h>

namespace statstore::server {
namespace {

using apache::thrift::protocol::TType;

class ReplyTransport final : public apache::thrift::transport::TVirtualTransport<ReplyTransport> {
 public:
  explicit ReplyTransport(std::shared_ptr<Reply> reply) : reply_(std::move(reply)) {}

  // NOLINTNEXTLINE(readability-identifier-naming): Thrift's name.
  void write(const uint8_t* bytes, uint32_t size) {
    reply_->back().append(reinterpret_cast<const char*>(bytes), size);
  }

  void Insert(std::string bytes) { *reply_ = {std::move(reply_->back()), std::move(bytes), {}}; }

 private:
  const std::shared_ptr<Reply> reply_;
};

template <typename Protocol>
class InsertingProtocol final : public Protocol {
 public:
  InsertingProtocol(const std::shared_ptr<ReplyTransport>& transport,
                    std::optional<EncodedElements>* elements)
      : Protocol(transport), transport_(*transport), elements_(elements) {}

  uint32_t writeListBegin_virt(TType type, uint32_t size) override {
    return Begin(size, [&](uint32_t count) { return Protocol::writeListBegin(type, count); });
  }
  uint32_t writeMapBegin_virt(TType key, TType value, uint32_t size) override {
    return Begin(size, [&](uint32_t count) { return Protocol::writeMapBegin(key, value, count); });
  }

 private:
  template <typename WriteHeader>
  uint32_t Begin(uint32_t size, const WriteHeader& write_header) {
    if (size > 0 || elements_ == nullptr || !*elements_) return write_header(size);
    EncodedElements elements = std::exchange(*elements_, std::nullopt).value();
    const uint32_t written = write_header(elements.count);
    transport_.Insert(std::move(elements.bytes));
    return written;
  }

  ReplyTransport& transport_;
  std::optional<EncodedElements>* const elements_;
};

}  // namespace

ReplyWriter::ReplyWriter(bool compact, std::optional<EncodedElements>* elements) {
  namespace protocol = apache::thrift::protocol;
  const auto transport = std::make_shared<ReplyTransport>(reply_);
  if (compact) {
    protocol_ = std::make_shared<InsertingProtocol<protocol::TCompactProtocolT<ReplyTransport>>>(
        transport, elements);
  } else {
    protocol_ = std::make_shared<InsertingProtocol<protocol::TBinaryProtocolT<ReplyTransport>>>(
        transport, elements);
  }
}

}  // namespace statstore::server
