// Keeps databases' statistics current, beside any number of other watchers.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "analyze/analyzer.h"

namespace statstore::analyze {

// With the value "false", this table parameter keeps watchers away.
inline constexpr const char* kAutogatherParameter = "statstore.autogather";

struct WatchOptions {
  using Seconds = std::chrono::duration<double>;

  std::string catalog;
  // None for all.
  std::vector<std::string> databases;
  Level level = Level::kFull;
  // A table and its files must have been left alone for `settle`, unless it is `overdue`.
  Seconds settle{5};
  Seconds overdue{600};
  // How often all of a table's files are listed.
  Seconds listing{600};
  // How long a table waits for a watcher that has died.
  Seconds lease{30};
  // As in TableRequest. Partitions are looked for whenever all files are listed.
  bool puffin = false;
  bool add_partitions = false;
};

class WatchObserver : public Observer {
 public:
  // The server has accepted the watcher, which from now on outlasts outages.
  virtual void Started(const std::vector<std::string>& databases) = 0;
  virtual void Examined(const std::string& table, const Report& report) = 0;
  // The server or its database is away. Called once for each outage.
  virtual void Stalled(const std::string& cause) = 0;
  virtual void Resumed() = 0;
};

// Returns once `settings.interrupted` is set. Throws only before it has `Started`.
void Watch(const Endpoint& server, FileSystems& file_systems, const WatchOptions& options,
           const Settings& settings, WatchObserver& observer);

}  // namespace statstore::analyze
