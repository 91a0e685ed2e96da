#include "analyze/readers/orc_channel.h"

#include <arrow/buffer.h>
#include <sys/socket.h>

#include "analyze/readers/arrow_status.h"

namespace statstore::analyze {
namespace {

struct Header {
  OrcMessage type;
  int64_t size;
};

// `move` is send or recv.
template <typename Byte, typename Move>
void Transfer(int socket, Byte* bytes, size_t size, const Move& move) {
  for (const Byte* const end = bytes + size; bytes < end;) {
    const ssize_t moved = move(socket, bytes, end - bytes, MSG_NOSIGNAL);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) throw Error(ErrorCode::kUnavailable, "the other process has ended");
    bytes += moved;
  }
}

}  // namespace

std::span<const int64_t> OrcChannel::Received::numbers() const { return body->span_as<int64_t>(); }

void OrcChannel::Send(OrcMessage type, std::string_view body) const {
  const Header header{type, std::ssize(body)};
  Transfer(socket_, reinterpret_cast<const char*>(&header), sizeof header, send);
  Transfer(socket_, body.data(), body.size(), send);
}

void OrcChannel::Send(OrcMessage type, std::span<const int64_t> numbers) const {
  Send(type, std::string_view(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()));
}

OrcChannel::Received OrcChannel::Receive() const {
  Header header{};
  Transfer(socket_, reinterpret_cast<char*>(&header), sizeof header, recv);
  const std::shared_ptr<arrow::Buffer> body = OrThrow(arrow::AllocateBuffer(header.size));
  Transfer(socket_, body->mutable_data(), body->size(), recv);
  return {header.type, body};
}

}  // namespace statstore::analyze
