// The threads that run calls. It includes Asio, so no other header may include it.
#pragma once

#include "server/transport/listener.h"

#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <functional>
#include <memory>

#include "common/priority.h"
#include "server/transport/lanes.h"

namespace statstore::server {

class Workers {
 public:
  explicit Workers(const LaneSizes& sizes)
      : sizes_(sizes),
        general_(sizes.general),
        reserve_(sizes.small),
        computing_(sizes.computing) {}

  // Has `work`, which must not throw, run on a worker of the lane.
  void Post(Lane lane, std::function<void()> work) {
    if (lane == Lane::kComputing) {
      return boost::asio::post(computing_, [work = std::move(work)] {
        LowerThreadPriority();
        work();
      });
    }
    if (lane == Lane::kSmall && general_calls_ >= sizes_.general) {
      // A copy that the reserve has run stays in the other queue, so that must not grow for ever.
      if (general_calls_ >= sizes_.general + kLongestSharedQueue) {
        return boost::asio::post(reserve_, std::move(work));
      }
      // It waits in both queues, and the first worker to reach it runs it.
      work = [once = std::move(work), taken = std::make_shared<std::atomic_flag>()] {
        if (!taken->test_and_set()) once();
      };
      boost::asio::post(reserve_, work);
    }
    ++general_calls_;
    boost::asio::post(general_, [this, work = std::move(work)] {
      work();
      --general_calls_;
    });
  }

 private:
  static constexpr size_t kLongestSharedQueue = 1'024;

  const LaneSizes sizes_;
  // Running or waiting.
  std::atomic<size_t> general_calls_ = 0;
  boost::asio::thread_pool general_;
  boost::asio::thread_pool reserve_;
  boost::asio::thread_pool computing_;
};

}  // namespace statstore::server
