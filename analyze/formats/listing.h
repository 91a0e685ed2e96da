// The data files under a location.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "warehouse/allowed_roots.h"
#include "warehouse/file_systems.h"

namespace arrow::io {
class RandomAccessFile;
}

namespace statstore::analyze {

struct FileDetails;

struct DataFile {
  // Below the location, without a first slash. Empty when the location is the file itself. With
  // details, it is the whole location as the table's metadata spells it.
  std::string name;
  int64_t size = 0;
  int64_t modified_nanos = 0;
  // Set for a file of an Iceberg or Delta table, which has no time as it never changes.
  std::shared_ptr<const FileDetails> details;
};

struct Listing {
  Location location;
  // Sorted by name.
  std::vector<DataFile> files;
  // Where the files that metadata names may be.
  AllowedRoots allowed;

  int64_t TotalBytes() const;
  // The time of the newest file, in nanoseconds since the epoch, or 0.
  int64_t LastModified() const;
  // What an engine can compute of the files that it lists. See ExactPartition.listing.
  std::string DigestForEngines() const;
  // For people.
  std::string PathOf(const DataFile& file) const;
};

bool Exists(FileSystems& file_systems, const Location& location);

std::shared_ptr<arrow::io::RandomAccessFile> OpenDataFile(FileSystems& file_systems,
                                                          const Listing& listing,
                                                          const DataFile& file);

// For a file that metadata names, perhaps with its size. Throws unless it is allowed, and is so.
std::shared_ptr<arrow::io::RandomAccessFile> OpenNamedFile(FileSystems& file_systems,
                                                           const AllowedRoots& allowed,
                                                           const Location& file,
                                                           std::optional<int64_t> size);

// For the size that metadata gives a file. Throws kInvalidInput for an impossible one.
int64_t CheckedFileSize(int64_t size);

// Makes any failure of `read` an Error that names the file.
template <typename Read>
auto WhileReading(const std::string& file, const Read& read) try {
  return read();
} catch (const Error& error) {
  throw Error(error.code(), "cannot read {}: {}", file, error.what());
} catch (const std::exception& error) {
  throw Error(ErrorCode::kInvalidInput, "cannot read {}: {}", file, error.what());
}

}  // namespace statstore::analyze
