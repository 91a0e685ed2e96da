#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace statstore::catalog {

// Asks questions of file stores for calls that must not wait for one that hangs. Thread-safe.
class StoreProbes {
 public:
  using Answer = std::optional<bool>;

  // Nothing if it takes long, or if an earlier question to the same store still does. `question`
  // runs on a thread of its own, may outlive the call, and must not throw.
  Answer Ask(const std::string& store, std::function<Answer()> question) {
    if (IsStuck(store)) return std::nullopt;
    std::future<Answer> answer = std::async(std::launch::async, std::move(question));
    if (answer.wait_for(kPatience) == std::future_status::ready) return answer.get();
    const std::lock_guard lock(mutex_);
    overdue_.emplace(store, std::move(answer));
    return std::nullopt;
  }

 private:
  static constexpr std::chrono::milliseconds kPatience{500};

  bool IsStuck(const std::string& store) {
    const std::lock_guard lock(mutex_);
    std::erase_if(overdue_, [](const auto& entry) {
      return entry.second.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    return overdue_.contains(store);
  }

  std::mutex mutex_;
  std::multimap<std::string, std::future<Answer>> overdue_;  // Guarded by mutex_.
};

}  // namespace statstore::catalog
