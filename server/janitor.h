#pragma once

#include <thread>

#include "catalog/core/metastore.h"

namespace statstore::server {

// Clears up after servers and clients that died, and merges changes into blocks: once before the
// constructor returns, and then every few seconds on a thread for each, as either can take long.
class Janitor {
 public:
  static constexpr size_t kConnections = 2;

  explicit Janitor(catalog::Metastore& metastore);

 private:
  std::jthread sweeper_;
  std::jthread merger_;
};

}  // namespace statstore::server
