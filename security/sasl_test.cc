#include "security/sasl.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "common/error.h"

namespace statstore::security {
namespace {

// Reverses each frame, so that a frame that is unwrapped in pieces comes out wrong.
class Mirroring final : public SaslMechanism {
 public:
  explicit Mirroring(bool protects) : protects_(protects) {}

  std::string Step(std::string_view /*token*/) override { return {}; }
  bool complete() const override { return true; }
  bool protects() const override { return protects_; }
  std::string Wrap(std::string_view plain) override { return {plain.rbegin(), plain.rend()}; }
  std::string Unwrap(std::string_view wrapped) override { return Wrap(wrapped); }

 private:
  const bool protects_;
};

RC_GTEST_PROP(SaslFrames, MessagesSurviveAnyCuts,
              (const std::vector<std::string>& messages, bool protects)) {
  Mirroring mechanism(protects);
  SaslFrames frames(mechanism, 1 << 20);
  std::string sent;
  std::string wire;
  for (const std::string& message : messages) {
    sent += message;
    wire += frames.Frame(message);
  }
  std::string received;
  const size_t step = *rc::gen::inRange<size_t>(1, 20);
  for (size_t at = 0; at < wire.size(); at += step) frames.Receive(wire.substr(at, step), received);
  RC_ASSERT(received == sent);
  RC_ASSERT(frames.held_bytes() == 0U);
}

TEST(SaslFrames, AnOversizedWrappedFrameIsRefusedByItsHeader) {
  Mirroring mechanism(true);
  std::string received;
  EXPECT_THROW(SaslFrames(mechanism, 1'000).Receive("\x01\x01\x01\x01", received), Error);
}

TEST(SaslMessage, ALoginIsToldFromAFramedCallOfSixteenMebibytes) {
  EXPECT_TRUE(StartsSasl(SaslMessage{SaslStatus::kStart, "GSSAPI"}.Encode()));
  EXPECT_FALSE(StartsSasl(std::string("\x01\0\0\0\x80\x01", 6)));
}

}  // namespace
}  // namespace statstore::security
