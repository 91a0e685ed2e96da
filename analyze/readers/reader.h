// Reads a part of a data file as the table's own engine would.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "analyze/readers/batch.h"
#include "analyze/readers/layout.h"
#include "analyze/readers/memory_gate.h"

namespace arrow::io {
class RandomAccessFile;
}

namespace statstore::analyze {

// The splits of a file cover its bytes, and each row belongs to exactly one of them.
struct SplitRead {
  const Layout& layout;
  // None to count the rows only, which reads no more than the footer of a format that has one.
  // A column that the file lacks is NULL.
  std::span<const ScanColumn> columns;
  // Not empty. Its name may tell how it is compressed.
  std::shared_ptr<arrow::io::RandomAccessFile> file;
  std::string name;
  // Whether each read of the file costs a round trip.
  bool is_remote = false;
  int64_t begin = 0;
  int64_t end = 0;
  // Large buffers are reserved here first.
  MemoryGate& memory;
  // Hears of whatever an engine might read differently.
  Doubt& doubt;
  // Gets a batch without columns when only rows are counted, so that it can end a long read by
  // throwing.
  std::function<void(const Batch&)> consume;
};

struct SplitTotals {
  int64_t rows = 0;
  // Hive's rawDataSize.
  int64_t raw_bytes = 0;
};

// Whether to tell the file of so many bytes ahead of reading them. It then holds them all.
inline bool ShouldFetchAhead(const SplitRead& read, int64_t bytes) {
  return read.is_remote && bytes <= read.memory.limit() / 2;
}

// Whether the file may be read in more than one split.
bool IsSplittable(const Layout& layout, const std::string& name);

// Throws an exception that names the cause. The caller adds the file's name.
SplitTotals ReadSplit(const SplitRead& read);

}  // namespace statstore::analyze
