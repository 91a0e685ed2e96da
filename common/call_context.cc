#include "common/call_context.h"

#include <utility>

#include "common/error.h"

namespace statstore {
namespace {

constexpr std::chrono::milliseconds kProbeInterval{20};

thread_local const CallContext* current_context = nullptr;

}  // namespace

CallContext::Scope::Scope(const CallContext& context)
    : outer_(std::exchange(current_context, &context)) {}
CallContext::Scope::~Scope() { current_context = outer_; }

const CallContext& CallContext::Current() {
  return current_context != nullptr ? *current_context : Unlimited();
}

const CallContext& CallContext::Unlimited() {
  static const CallContext kUnlimited;
  return kUnlimited;
}

void CallContext::Check() const {
  if (cancellation.stop_requested()) throw Error(ErrorCode::kUnavailable, "the call was cancelled");
  if (!deadline && !is_abandoned) return;
  const auto now = std::chrono::steady_clock::now();
  if (deadline && now > *deadline) {
    throw Error(ErrorCode::kUnavailable, "the call took longer than the server's --call_timeout");
  }
  if (!is_abandoned || now < next_probe) return;
  if (is_abandoned()) throw Error(ErrorCode::kUnavailable, "the client has hung up");
  next_probe = now + kProbeInterval;
}

}  // namespace statstore
