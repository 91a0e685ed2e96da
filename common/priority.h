// Work that can take the processor for long gives way to other threads. A thread cannot get its
// priority back.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <functional>
#include <future>
#include <mutex>

#include "common/call_context.h"

namespace statstore {

inline void LowerThreadPriority() {
  constexpr int kNiceness = 15;
  setpriority(PRIO_PROCESS, gettid(), kNiceness);
}

// Waits for `work`, which runs as a part of the current call on a thread of its own. Callers take
// turns: a thread of low priority that shared a core would hold the allocator's locks for long.
inline void RunAtLowPriority(const std::function<void()>& work) {
  constexpr std::chrono::milliseconds kBetweenChecks{50};
  static std::timed_mutex mutex;
  std::unique_lock turn(mutex, std::defer_lock);
  while (!turn.try_lock_until(std::chrono::system_clock::now() + kBetweenChecks)) {
    CallContext::Current().Check();
  }
  std::async(std::launch::async, [&work, &call = CallContext::Current()] {
    LowerThreadPriority();
    const CallContext::Scope scope(call);
    work();
  }).get();
}

}  // namespace statstore
