#pragma once

#include <cstdint>
#include <vector>

#include "analyze/formats/listing.h"

namespace statstore::analyze {

// For each of an Iceberg or Delta table's files, a number that stands for its live rows. It changes
// with the file's deletes. They are stored, so the function is fixed.
std::vector<uint64_t> KeysOfFiles(const std::vector<DataFile>& files);

// A compaction: other files with the same rows.
struct Rewrite {
  // Of the whole listings before and after it.
  static Rewrite Between(Listing before, const Listing& after);

  // Empty if their metadata contradicts that.
  std::vector<DataFile> removed;
  std::vector<uint64_t> removed_keys;
  std::vector<uint64_t> added_keys;
};

}  // namespace statstore::analyze
