#include "analyze/collect/temp_file.h"

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "common/error.h"

namespace statstore::analyze {
namespace {

size_t RequireProgress(ssize_t result) {
  if (result > 0) return result;
  throw Error(ErrorCode::kFailed, "cannot use a temporary file in {} (TMPDIR sets the place): {}",
              std::filesystem::temp_directory_path().string(), std::strerror(errno));
}

}  // namespace

TempFile::TempFile() {
  std::string path = std::filesystem::temp_directory_path() / "statstore-XXXXXX";
  file_ = FileDescriptor(mkstemp(path.data()));
  RequireProgress(file_.get() + 1);
  unlink(path.c_str());
}

void TempFile::Append(std::span<const char> bytes) {
  while (!bytes.empty()) {
    const size_t written = RequireProgress(write(file_.get(), bytes.data(), bytes.size()));
    bytes = bytes.subspan(written);
    size_ += static_cast<int64_t>(written);
  }
}

void TempFile::Read(int64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const size_t read = RequireProgress(pread(file_.get(), bytes.data(), bytes.size(), offset));
    bytes = bytes.subspan(read);
    offset += static_cast<int64_t>(read);
  }
}

}  // namespace statstore::analyze
