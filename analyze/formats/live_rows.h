#pragma once

#include <memory>

#include "analyze/formats/listing.h"
#include "analyze/readers/reader.h"
#include "common/lru_cache.h"

namespace statstore::analyze {

// Whether the file may be read in more than one split.
bool IsSplittable(const Layout& layout, const Listing& listing, const DataFile& file);

// Reads the rows of data files that no delete has taken out. Thread-safe.
class LiveRows {
 public:
  // It remembers up to `cache_bytes` of delete files.
  LiveRows(FileSystems& file_systems, size_t cache_bytes)
      : file_systems_(file_systems), cache_(cache_bytes) {}

  // As ReadSplit, for a split of that file.
  SplitTotals Read(const Listing& listing, const DataFile& file, const SplitRead& read);

 private:
  struct Deletes;
  class Split;

  FileSystems& file_systems_;
  LruCache<std::string, const Deletes> cache_;
};

}  // namespace statstore::analyze
