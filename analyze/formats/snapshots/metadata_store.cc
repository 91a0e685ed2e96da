#include "analyze/formats/snapshots/metadata_store.h"

#include <arrow/buffer.h>
#include <arrow/filesystem/filesystem.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "analyze/readers/arrow_status.h"
#include "common/file_descriptor.h"

namespace statstore::analyze {
namespace {

void SyncToDisk(const Location& location) {
  const FileDescriptor file(open(location.path().c_str(), O_RDONLY | O_CLOEXEC));
  if (fsync(file.get()) == 0) return;
  throw Error(ErrorCode::kFailed, "cannot write {}: {}", location.ToString(), std::strerror(errno));
}

}  // namespace

FileSystems::Path MetadataStore::Resolve(const Location& location) const {
  allowed_.Check(location);
  return file_systems_->Resolve(location);
}

std::string MetadataStore::Read(const Location& file, int64_t most_bytes) const {
  const auto opened = Open(file);
  const int64_t size = OrThrow(opened->GetSize());
  if (size > most_bytes) {
    throw Error(ErrorCode::kInvalidInput, "it has more than {} MiB", most_bytes >> 20);
  }
  std::string bytes(size, '\0');
  bytes.resize(OrThrow(opened->ReadAt(0, size, bytes.data())));
  return bytes;
}

std::vector<DataFile> MetadataStore::List(const Location& directory) const {
  const auto [file_system, path] = Resolve(directory);
  // A local file's name may stand where a directory is looked for.
  std::error_code ignored;
  if (directory.is_local() && !std::filesystem::is_directory(path, ignored)) return {};
  arrow::fs::FileSelector selector;
  selector.base_dir = path;
  selector.allow_not_found = true;
  std::vector<DataFile> files;
  for (const arrow::fs::FileInfo& entry : OrThrow(file_system->GetFileInfo(selector))) {
    if (!entry.IsFile()) continue;
    files.push_back({entry.base_name(), entry.size(), entry.mtime().time_since_epoch().count()});
  }
  std::ranges::sort(files, {}, &DataFile::name);
  return files;
}

void MetadataStore::Write(const Location& file, std::string_view bytes) const {
  const auto [file_system, path] = Resolve(file);
  const auto out = OrThrow(file_system->OpenOutputStream(path));
  OrThrow(out->Write(bytes));
  OrThrow(out->Close());
  if (!file.is_local()) return;
  SyncToDisk(file);
  SyncToDisk(file.Parent());
}

void MetadataStore::TryDelete(const Location& file) const {
  const auto [file_system, path] = Resolve(file);
  std::ignore = file_system->DeleteFile(path);
}

}  // namespace statstore::analyze
