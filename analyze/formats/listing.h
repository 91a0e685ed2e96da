// The data files under a location.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "warehouse/file_systems.h"

namespace arrow::io {
class RandomAccessFile;
}

namespace statstore::analyze {

struct DataFile {
  // Below the location, without a first slash. Empty when the location is the file itself.
  std::string name;
  int64_t size = 0;
  int64_t modified_nanos = 0;
};

struct Listing {
  Location location;
  // Sorted by name.
  std::vector<DataFile> files;

  int64_t TotalBytes() const;
  // The time of the newest file, in nanoseconds since the epoch, or 0.
  int64_t LastModified() const;
  // For people.
  std::string PathOf(const DataFile& file) const;
};

bool Exists(FileSystems& file_systems, const Location& location);

std::shared_ptr<arrow::io::RandomAccessFile> OpenDataFile(FileSystems& file_systems,
                                                          const Listing& listing,
                                                          const DataFile& file);

}  // namespace statstore::analyze
