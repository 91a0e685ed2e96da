#include "common/call_context.h"

#include <utility>

#include "common/error.h"

namespace statstore {
namespace {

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
  if (deadline && std::chrono::steady_clock::now() > *deadline) {
    throw Error(ErrorCode::kUnavailable, "the call took longer than the server's --call_timeout");
  }
}

}  // namespace statstore
