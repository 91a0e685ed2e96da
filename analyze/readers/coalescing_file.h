#pragma once

#include <memory>

namespace arrow::io {
class RandomAccessFile;
}

namespace statstore::analyze {

// Makes few and large requests of a file for which each costs a round trip. A small file is read
// whole. `WillNeed` starts fetching the ranges side by side, and
// forgets those of the call before. For one thread at a time.
std::shared_ptr<arrow::io::RandomAccessFile> CoalesceReads(
    std::shared_ptr<arrow::io::RandomAccessFile> file, int64_t size);

}  // namespace statstore::analyze
