#include "common/call_context.h"

#include <gmock/gmock.h>

#include <thread>

#include "common/error.h"

namespace statstore {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

void CheckCurrentCall() { CallContext::Current().Check(); }

TEST(CallContext, IsCurrentOnItsOwnThreadWhileItsScopeLives) {
  const CallContext outer{.principal = "etl"};
  const CallContext::Scope scope(outer);
  {
    const CallContext inner{.principal = "bi"};
    const CallContext::Scope nested(inner);
    EXPECT_EQ(CallContext::Current().principal, "bi");
  }
  EXPECT_EQ(CallContext::Current().principal, "etl");
  std::jthread([] { EXPECT_EQ(CallContext::Current().principal, ""); });
}

TEST(CallContext, FailsOnceItIsCancelledOrLate) {
  std::stop_source stop;
  const auto now = std::chrono::steady_clock::now();
  CallContext context{.deadline = now + std::chrono::hours(1), .cancellation = stop.get_token()};
  const CallContext::Scope scope(context);
  EXPECT_NO_THROW(CheckCurrentCall());
  context.deadline = now - std::chrono::seconds(1);
  EXPECT_THAT(CheckCurrentCall, ThrowsMessage<Error>(HasSubstr("--call_timeout")));
  stop.request_stop();
  EXPECT_THAT(CheckCurrentCall, ThrowsMessage<Error>(HasSubstr("cancelled")));
}

}  // namespace
}  // namespace statstore
