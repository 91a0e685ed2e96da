#include <arrow/filesystem/gcsfs.h>

#include <cstdlib>

#include "warehouse/stores.h"

namespace statstore {
namespace {

// The SDK's own limit is 15 minutes.
constexpr double kGcsRetrySeconds = 10;

class GcsStore final : public MendedStore {
 public:
  using MendedStore::GetFileInfo;
  using MendedStore::MendedStore;

  // Arrow passes over a failure of the listing by which it looks for a directory.
  arrow::Result<arrow::fs::FileInfo> GetFileInfo(const std::string& path) override {
    ARROW_ASSIGN_OR_RAISE(arrow::fs::FileInfo info, base_fs_->GetFileInfo(path));
    if (info.type() != arrow::fs::FileType::NotFound) return info;
    arrow::fs::FileSelector selector;
    selector.base_dir = path;
    selector.recursive = selector.allow_not_found = true;
    ARROW_ASSIGN_OR_RAISE(const auto entries, base_fs_->GetFileInfo(selector));
    if (!entries.empty()) info.set_type(arrow::fs::FileType::Directory);
    return info;
  }

  // Arrow fails at the end if the directory has no marker.
  arrow::Status DeleteDir(const std::string& path) override {
    arrow::Status deleted = base_fs_->DeleteDir(path);
    if (deleted.ok()) return deleted;
    ARROW_ASSIGN_OR_RAISE(const arrow::fs::FileInfo left, GetFileInfo(path));
    return left.type() == arrow::fs::FileType::NotFound ? arrow::Status::OK() : deleted;
  }
};

}  // namespace

OpenedStore OpenGcsStore(const Location& location) {
  std::string bucket;
  ARROW_ASSIGN_OR_RAISE(auto options,
                        arrow::fs::GcsOptions::FromUri("gs://" + location.authority(), &bucket));
  // The SDK sends its requests there, but Arrow would still look for credentials.
  if (secure_getenv("CLOUD_STORAGE_EMULATOR_ENDPOINT") != nullptr) {
    options = arrow::fs::GcsOptions::Anonymous();
  }
  options.retry_limit_seconds = kGcsRetrySeconds;
  ARROW_ASSIGN_OR_RAISE(const auto gcs, arrow::fs::GcsFileSystem::Make(options));
  return FileSystems::Path{std::make_shared<GcsStore>(gcs), bucket};
}

}  // namespace statstore
