#include "security/sasl.h"

#include <utility>

#include "common/bytes.h"
#include "common/error.h"

namespace statstore::security {
namespace {

// Active Directory's tickets reach 48,000 bytes.
constexpr size_t kLargestSaslToken = size_t{64} << 10;
constexpr size_t kLongestMechanismName = 20;
// For what wrapping adds to a message.
constexpr size_t kFrameSlack = 1'024;
// Hive's client refuses a frame above its limit for one message.
constexpr size_t kLargestSentFrame = size_t{16} << 20;

}  // namespace

std::string SaslMessage::Encode() const {
  std::string bytes(1, static_cast<char>(status));
  AppendBig(bytes, static_cast<uint32_t>(payload.size()));
  return bytes + payload;
}

std::optional<SaslMessage> SaslMessage::Take(std::string& received) {
  if (received.size() < kHeaderSize) return std::nullopt;
  ByteReader reader(received);
  const auto status = static_cast<SaslStatus>(reader.Byte());
  const auto size = reader.Big<uint32_t>();
  if (status < SaslStatus::kStart || status > SaslStatus::kComplete || size > kLargestSaslToken) {
    throw Error(ErrorCode::kAccessDenied, "the other side does not speak SASL");
  }
  if (reader.remaining() < size) return std::nullopt;
  SaslMessage message{status, std::string(reader.Take(size))};
  received.erase(0, kHeaderSize + size);
  return message;
}

bool StartsSasl(std::string_view received) {
  ByteReader reader(received);
  return reader.Byte() == static_cast<uint8_t>(SaslStatus::kStart) &&
         reader.Big<uint32_t>() <= kLongestMechanismName && reader.ok();
}

void SaslFrames::Receive(std::string_view bytes, std::string& plain) {
  const auto take = [&](size_t most) {
    const std::string_view taken = bytes.substr(0, most);
    bytes.remove_prefix(taken.size());
    return taken;
  };
  while (!bytes.empty()) {
    if (remaining_ == 0) {
      header_ += take(sizeof(uint32_t) - header_.size());
      if (header_.size() < sizeof(uint32_t)) return;
      remaining_ = ByteReader(header_).Big<uint32_t>();
      header_.clear();
    }
    // Other frames pass straight through, to whatever limits their messages.
    if (mechanism_.protects() && wrapped_.size() + remaining_ > max_bytes_ + kFrameSlack) {
      throw Error(ErrorCode::kAccessDenied, "a SASL frame is larger than {} bytes", max_bytes_);
    }
    const std::string_view piece = take(remaining_);
    remaining_ -= piece.size();
    (mechanism_.protects() ? wrapped_ : plain) += piece;
    if (remaining_ == 0 && !wrapped_.empty())
      plain += mechanism_.Unwrap(std::exchange(wrapped_, {}));
  }
}

std::string SaslFrames::Frame(std::string_view plain) {
  std::string frames;
  for (size_t at = 0; at < plain.size(); at += kLargestSentFrame) {
    const std::string frame = mechanism_.protects()
                                  ? mechanism_.Wrap(plain.substr(at, kLargestSentFrame))
                                  : std::string(plain.substr(at, kLargestSentFrame));
    AppendBig(frames, static_cast<uint32_t>(frame.size()));
    frames += frame;
  }
  return frames;
}

}  // namespace statstore::security
