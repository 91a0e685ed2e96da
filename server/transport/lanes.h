#pragma once

#include <algorithm>
#include <cstddef>
#include <thread>

namespace statstore::server {

// Each lane has workers of its own, so that a flood of slow calls delays no call of another.
enum class Lane {
  kGeneral,
  kSmall,      // Reads one object, and touches no file. It takes a general worker if one is free.
  kComputing,  // Spends its time on the processor, as an estimate does.
};

struct LaneSizes {
  size_t general = 0;
  size_t small = 0;
  size_t computing = 0;

  static LaneSizes For(size_t workers) {
    const size_t cores = std::thread::hardware_concurrency();
    return {workers, (workers + 7) / 8, std::clamp(cores, (workers + 3) / 4, workers)};
  }
  size_t total() const { return general + small + computing; }
};

}  // namespace statstore::server
