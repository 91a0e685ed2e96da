#include "analyze/formats/listing.h"

#include <arrow/filesystem/filesystem.h>
#include <fmt/format.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>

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

std::string Listing::DigestForEngines() const {
  const int64_t nanos_per_unit = location.is_local() ? 1'000'000 : 1'000'000'000;
  std::string text;
  for (const DataFile& file : files) {
    if (file.size == 0) continue;
    text += fmt::format("{}/{}/{}/", file.name, file.size, file.modified_nanos / nanos_per_unit);
  }
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return {digest.begin(), digest.end()};
}

std::string Listing::PathOf(const DataFile& file) const {
  if (file.details) return file.name;
  return file.name.empty() ? location.ToString() : location.ToString() + "/" + file.name;
}

bool Exists(FileSystems& file_systems, const Location& location) {
  const auto [file_system, path] = file_systems.Resolve(location);
  return OrThrow(file_system->GetFileInfo(path)).type() != arrow::fs::FileType::NotFound;
}

std::shared_ptr<arrow::io::RandomAccessFile> OpenDataFile(FileSystems& file_systems,
                                                          const Listing& listing,
                                                          const DataFile& file) {
  if (file.details)
    return OpenNamedFile(file_systems, listing.allowed, Location::Parse(file.name), file.size);
  const auto [file_system, root] = file_systems.Resolve(listing.location);
  // Giving the size saves an object store a request.
  arrow::fs::FileInfo info(file.name.empty() ? root : root + "/" + file.name,
                           arrow::fs::FileType::File);
  info.set_size(file.size);
  const auto opened = OrThrow(file_system->OpenInputFile(info));
  return listing.location.is_local() ? opened : CoalesceReads(opened, file.size);
}

std::shared_ptr<arrow::io::RandomAccessFile> OpenNamedFile(FileSystems& file_systems,
                                                           const AllowedRoots& allowed,
                                                           const Location& file,
                                                           std::optional<int64_t> size) {
  allowed.Check(file);
  const auto [file_system, path] = file_systems.Resolve(file);
  arrow::fs::FileInfo info(path, arrow::fs::FileType::File);
  info.set_size(size.value_or(0));
  // Opening a pipe would wait for ever.
  if (!size || file.is_local()) info = OrThrow(file_system->GetFileInfo(path));
  if (!info.IsFile()) throw Error(ErrorCode::kNotFound, "there is no such file");
  if (size && info.size() != size) {
    throw Error(ErrorCode::kInvalidInput, "it has {} bytes, and the table's metadata says {}",
                info.size(), *size);
  }
  const auto opened = OrThrow(file_system->OpenInputFile(info));
  return file.is_local() ? opened : CoalesceReads(opened, info.size());
}

int64_t CheckedFileSize(int64_t size) {
  // The sizes of all of a table's files can then be added up.
  constexpr int64_t kLargest = int64_t{1} << 39;
  if (size > 0 && size <= kLargest) return size;
  throw Error(ErrorCode::kInvalidInput, "a file has from 1 byte to {} GiB, and not {} bytes",
              kLargest >> 30, size);
}

}  // namespace statstore::analyze
