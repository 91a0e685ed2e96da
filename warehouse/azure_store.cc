#include <arrow/filesystem/azurefs.h>
#include <arrow/util/uri.h>

#include <cstdlib>

#include "warehouse/stores.h"

namespace statstore {
namespace {

class AzureStore final : public MendedStore {
 public:
  using MendedStore::GetFileInfo;
  using MendedStore::MendedStore;

  // Arrow looks only at the first name that starts with the path, and so misses "a/" after "a-1".
  arrow::Result<arrow::fs::FileInfo> GetFileInfo(const std::string& path) override {
    ARROW_ASSIGN_OR_RAISE(arrow::fs::FileInfo info, base_fs_->GetFileInfo(path));
    if (info.type() != arrow::fs::FileType::NotFound) return info;
    ARROW_ASSIGN_OR_RAISE(const bool listed, CanList(path));
    if (listed) info.set_type(arrow::fs::FileType::Directory);
    return info;
  }

  // Arrow would create the container too.
  arrow::Status CreateDir(const std::string& path, bool recursive) override {
    ARROW_ASSIGN_OR_RAISE(const auto container,
                          base_fs_->GetFileInfo(path.substr(0, path.find('/'))));
    if (!container.IsDirectory()) return arrow::Status::IOError("the container does not exist");
    return base_fs_->CreateDir(path, recursive);
  }
};

}  // namespace

// Arrow reads neither of the two variables, which are those of Azure's command line.
OpenedStore OpenAzureStore(const Location& location) {
  std::string container;
  ARROW_ASSIGN_OR_RAISE(
      auto options, arrow::fs::AzureOptions::FromUri("abfs://" + location.authority(), &container));
  if (const char* key = secure_getenv("AZURE_STORAGE_KEY")) {
    ARROW_RETURN_NOT_OK(options.ConfigureAccountKeyCredential(key));
  }
  if (const char* endpoint = secure_getenv("AZURE_STORAGE_SERVICE_ENDPOINT")) {
    ARROW_ASSIGN_OR_RAISE(const auto uri, arrow::util::Uri::FromString(endpoint));
    options.blob_storage_scheme = options.dfs_storage_scheme = uri.scheme();
    options.blob_storage_authority = options.dfs_storage_authority =
        uri.host() + (uri.port_text().empty() ? "" : ":" + uri.port_text());
  }
  ARROW_ASSIGN_OR_RAISE(const auto azure, arrow::fs::AzureFileSystem::Make(options));
  return FileSystems::Path{std::make_shared<AzureStore>(azure), container};
}

}  // namespace statstore
