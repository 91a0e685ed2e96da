#include "analyze/formats/listing.h"

#include <arrow/filesystem/filesystem.h>

#include <algorithm>

#include "analyze/readers/arrow_status.h"
#include "analyze/readers/coalescing_file.h"

namespace statstore::analyze {

int64_t Listing::TotalBytes() const {
  int64_t bytes = 0;
  for (const DataFile& file : files) bytes += file.size;
  return bytes;
}

int64_t Listing::LastModified() const {
  int64_t newest = 0;
  for (const DataFile& file : files) newest = std::max(newest, file.modified_nanos);
  return newest;
}

std::string Listing::PathOf(const DataFile& file) const {
  return file.name.empty() ? location.ToString() : location.ToString() + "/" + file.name;
}

bool Exists(FileSystems& file_systems, const Location& location) {
  const auto [file_system, path] = file_systems.Resolve(location);
  return OrThrow(file_system->GetFileInfo(path)).type() != arrow::fs::FileType::NotFound;
}

std::shared_ptr<arrow::io::RandomAccessFile> OpenDataFile(FileSystems& file_systems,
                                                          const Listing& listing,
                                                          const DataFile& file) {
  const auto [file_system, root] = file_systems.Resolve(listing.location);
  // Giving the size saves an object store a request.
  arrow::fs::FileInfo info(file.name.empty() ? root : root + "/" + file.name,
                           arrow::fs::FileType::File);
  info.set_size(file.size);
  const auto opened = OrThrow(file_system->OpenInputFile(info));
  return listing.location.is_local() ? opened : CoalesceReads(opened, file.size);
}

}  // namespace statstore::analyze
