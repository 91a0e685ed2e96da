#pragma once

#include <string>
#include <vector>

#include "analyze/formats/listing.h"

namespace statstore::analyze {

// Where a table's metadata is read and written, within the allowed roots. Thread-safe.
class MetadataStore {
 public:
  MetadataStore(FileSystems& file_systems, AllowedRoots allowed)
      : file_systems_(&file_systems), allowed_(std::move(allowed)) {}

  std::shared_ptr<arrow::io::RandomAccessFile> Open(const Location& file,
                                                    std::optional<int64_t> size = {}) const {
    return OpenNamedFile(*file_systems_, allowed_, file, size);
  }
  // Throws kInvalidInput for a larger one.
  std::string Read(const Location& file, int64_t most_bytes) const;
  // The files right in it, sorted by name. None if it does not exist.
  std::vector<DataFile> List(const Location& directory) const;

  // A local file is on the disk when it returns.
  void Write(const Location& file, std::string_view bytes) const;
  // A failure leaves it.
  void TryDelete(const Location& file) const;

 private:
  FileSystems::Path Resolve(const Location& location) const;

  FileSystems* file_systems_;
  AllowedRoots allowed_;
};

}  // namespace statstore::analyze
