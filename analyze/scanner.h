// Reads many partitions' files on a pool of threads.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyze/collect/partition_collector.h"
#include "analyze/formats/listing.h"
#include "analyze/readers/reader.h"

namespace statstore::analyze {

struct Resources {
  // At most; a thread needs some memory of its own.
  int threads = 1;
  // Whether there may be more of them where they would mostly wait for a store.
  bool more_while_waiting = false;
  int64_t memory_bytes = int64_t{1} << 30;
  // The share of its time that each thread works. It rests for the remainder.
  double load = 1;
};

struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;
};

struct ScanJob {
  std::shared_ptr<const Layout> layout;
  Listing listing;
  std::vector<std::optional<Cell>> key_values;
  // Its part of the table, up to 1.
  double share = 1;
  // One for each file, or none to read them whole. Only a splittable file may be read in part.
  std::vector<ByteRange> ranges;
  // Its result then has the collector, to be merged with others, and nothing collected.
  bool stays_unfinished = false;

  int64_t Bytes() const;
};

struct ScanResult {
  // Names the file. If it is set, the rest are not.
  std::optional<std::string> failure;
  SplitTotals totals;
  CollectedPartition collected;
  // What the files' contents leave in doubt. It names the file.
  Doubt doubt;
  std::unique_ptr<PartitionCollector> unfinished;
};

struct ScanControl {
  // Unfinished jobs are given up soon after this is set.
  std::atomic<bool> stop = false;
  std::atomic<int64_t> bytes_done = 0;
};

// Returns when every job has finished or been given up. `finished` gets a job's index. It runs on
// the pool's threads and must not throw.
void ScanJobs(FileSystems& file_systems, const Recipe& recipe, std::span<const ScanJob> jobs,
              const Resources& resources, ScanControl& control,
              const std::function<void(size_t, ScanResult)>& finished);

// Runs `work`, which must not throw, on this many threads at once.
void RunOnThreads(size_t threads, const std::function<void()>& work);

}  // namespace statstore::analyze
