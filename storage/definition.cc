#include "storage/definition.h"

#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <limits>
#include <memory>

namespace statstore::storage {
namespace {

using apache::thrift::transport::TMemoryBuffer;
using DefinitionProtocol = apache::thrift::protocol::TCompactProtocolT<TMemoryBuffer>;

// The transport has already applied the user's size limit.
const std::shared_ptr<apache::thrift::TConfiguration>& NoSizeLimit() {
  static const auto kConfiguration =
      std::make_shared<apache::thrift::TConfiguration>(std::numeric_limits<int>::max());
  return kConfiguration;
}

}  // namespace

std::string EncodeDefinition(const apache::thrift::TBase& value) {
  const auto buffer = std::make_shared<TMemoryBuffer>(NoSizeLimit());
  DefinitionProtocol protocol(buffer);
  value.write(&protocol);
  return buffer->getBufferAsString();
}

void DecodeDefinition(std::string_view bytes, apache::thrift::TBase& value) {
  DefinitionProtocol protocol(
      std::make_shared<TMemoryBuffer>(reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data())),
                                      bytes.size(), TMemoryBuffer::OBSERVE, NoSizeLimit()));
  value.read(&protocol);
}

}  // namespace statstore::storage
