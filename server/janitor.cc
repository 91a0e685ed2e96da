#include "server/janitor.h"

#include <glog/logging.h>

#include <condition_variable>

#include "catalog/analysis/runs.h"
#include "catalog/files/move_journal.h"

namespace statstore::server {
namespace {

constexpr std::chrono::seconds kSweepInterval{2};

void Sweep(catalog::Metastore& metastore) {
  try {
    catalog::SettleAbandonedMoves(metastore);
    catalog::DropAbandonedRuns(metastore);
  } catch (const std::exception& error) {
    LOG_EVERY_N(WARNING, 30) << "Cannot clear up: " << error.what();
  }
}

}  // namespace

Janitor::Janitor(catalog::Metastore& metastore) {
  Sweep(metastore);
  thread_ = std::jthread([&metastore](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    while (!std::condition_variable_any().wait_for(lock, stop, kSweepInterval,
                                                   [&] { return stop.stop_requested(); })) {
      Sweep(metastore);
    }
  });
}

}  // namespace statstore::server
