#pragma once

#include <thread>

#include "catalog/core/metastore.h"

namespace statstore::server {

// Clears up after servers and clients that died: once before the constructor returns, and then
// every few seconds on a thread of its own.
class Janitor {
 public:
  explicit Janitor(catalog::Metastore& metastore);

 private:
  std::jthread thread_;
};

}  // namespace statstore::server
