#include "warehouse/file_systems.h"

#include <arrow/filesystem/localfs.h>

#include "common/error.h"
#include "warehouse/stores.h"

namespace statstore {
namespace {

constexpr size_t kMaxOpenFileSystems = 256;

OpenedStore OpenStore(const Location& location, const std::function<std::string()>& s3_endpoint) {
  const std::string& scheme = location.scheme();
  if (location.is_s3()) return OpenS3Store(location, s3_endpoint());
  if (scheme == "gs" || scheme == "gcs") return OpenGcsStore(location);
  if (scheme == "abfs" || scheme == "abfss") return OpenAzureStore(location);
  if (scheme == "hdfs" || scheme == "viewfs") return OpenHdfsStore(location);
  return arrow::Status::Invalid("statstore has no file system for ", scheme,
                                ", only for file, s3, s3a, s3n, gs, abfs, abfss, hdfs and viewfs");
}

}  // namespace

FileSystems::FileSystems(std::function<std::string()> s3_endpoint)
    : s3_endpoint_(std::move(s3_endpoint)) {
  PrepareForHdfs();
}

FileSystems::~FileSystems() {
  roots_.clear();
  arrow::fs::EnsureFinalized();
}

FileSystems::Path FileSystems::OpenRoot(const Location& location) const {
  if (location.is_local()) return {std::make_shared<arrow::fs::LocalFileSystem>(), ""};
  // Arrow reads options, such as another endpoint, from a URI's query.
  if (location.authority().find_first_of("?#") != std::string::npos) {
    throw Error(ErrorCode::kUnavailable, "'{}' is not a host or bucket", location.authority());
  }
  OpenedStore opened = OpenStore(location, s3_endpoint_);
  if (!opened.ok()) {
    throw Error(ErrorCode::kUnavailable, "cannot reach {}: {}", location.ToString(),
                opened.status().message());
  }
  if (opened->path.ends_with('/')) opened->path.pop_back();
  return *opened;
}

FileSystems::Path FileSystems::Resolve(const Location& location) {
  const std::string name = location.scheme() + "://" + location.authority();
  std::unique_lock lock(mutex_);
  auto root = roots_.find(name);
  if (root == roots_.end()) {
    lock.unlock();  // Opening may wait for the network.
    Path opened = OpenRoot(location);
    lock.lock();
    if (roots_.size() >= kMaxOpenFileSystems) roots_.clear();
    root = roots_.emplace(name, std::move(opened)).first;
  }
  const std::string path = root->second.path + location.path();
  return {root->second.file_system, path.empty() ? "/" : path};
}

}  // namespace statstore
